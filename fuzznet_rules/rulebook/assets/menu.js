// Lets the keyboard open the theme's menu, and follows a link to something that has moved.
(() => {
  const drawer = document.getElementById("__drawer");
  const button = document.querySelector('.md-header__button[for="__drawer"]');
  const toggle = (open) => {
    drawer.checked = open;
    drawer.dispatchEvent(new Event("change"));
    (open ? document.querySelector(".md-nav--primary a") : button).focus();
  };
  Object.assign(button, { tabIndex: 0, role: "button", ariaLabel: "Menu", ariaExpanded: "false" });
  drawer.addEventListener("change", () => (button.ariaExpanded = drawer.checked));
  button.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation();
    toggle(!drawer.checked);
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && drawer.checked && toggle(false));
  document.addEventListener("focusin", (event) => {
    if (drawer.checked && event.target.closest(".md-content")) drawer.click();
  });
  const onward = document.getElementById(location.hash.slice(1))?.closest(".signpost")?.querySelector("a");
  if (onward && !onward.getAttribute("href").startsWith("#")) location.replace(onward.href);
})();
