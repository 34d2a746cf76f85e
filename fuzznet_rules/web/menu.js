// Lets the keyboard open the theme's menu.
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
})();
