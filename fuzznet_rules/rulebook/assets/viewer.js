// Steps through the games that viewer.py stored in the page.
(() => {
  const viewer = document.querySelector(".viewer");
  if (!viewer) return;
  const one = (selector) => viewer.querySelector(selector);
  const all = (selector) => [...viewer.querySelectorAll(selector)];
  const { texts, scores, marks, games } = JSON.parse(one("script").textContent);
  const [choice, slider, log] = [one("select"), one("input"), one(".log")];
  const who = (seat) => (seat ? `Seat ${seat}` : "Chance");
  let game;
  let at;

  function marksAfter(moves) {
    const showing = new Set();
    for (const [, , , switched] of game.steps.slice(0, moves + 1)) {
      for (const mark of switched) showing.delete(mark) || showing.add(mark);
    }
    return [...showing].map((mark) => marks[mark]);
  }

  function draw() {
    const showing = marksAfter(at).sort((a, b) => a[1] - b[1]);
    const old = new Set(marksAfter(Math.max(at - 1, 0)).map((mark) => mark[4]));
    for (const figure of all("figure[data-picture]")) {
      const own = showing.filter((mark) => mark[0] === Number(figure.dataset.picture));
      const layer = figure.querySelector(".marks");
      layer.innerHTML = own.map((mark) => mark[2]).join("");
      own.forEach((mark, number) => layer.children[number].classList.toggle("new", !old.has(mark[4])));
      const words = [`${figure.dataset.title}.`, ...own.map((mark) => mark[3]), figure.dataset.layout];
      figure.querySelector("svg").setAttribute("aria-label", words.join(" "));
    }
  }

  function show(wanted) {
    const last = game.steps.length - 1;
    at = Math.min(Math.max(wanted, 0), last);
    const [seat, move, changes, , score] = game.steps[at];
    draw();
    one(".count").textContent = `Move ${at} of ${last}`;
    one(".move").textContent = at ? `${who(seat)}: ${texts[move]}` : "The starting position";
    one(".changes").textContent = changes.map((change) => texts[change]).join("; ");
    one(".outcome").textContent = at === last ? game.outcome : "";
    all(".scores td").forEach((cell, number) => (cell.textContent = scores[score][number] ?? ""));
    all(".panel").forEach((panel) => panel.classList.toggle("moved", seat > 0 && Number(panel.dataset.seat) === seat));
    for (const button of all("button[data-go]")) {
      button.setAttribute("aria-disabled", at === (["first", "back"].includes(button.dataset.go) ? 0 : last));
    }
    slider.value = at;
    log.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const entry = log.children[at - 1];
    entry?.setAttribute("aria-current", "step");
    log.scrollTop = entry ? entry.offsetTop - log.clientHeight / 3 : 0;
  }

  function open(id, move) {
    game = games.find((other) => other.id === id) ?? games[0];
    choice.value = game.id;
    slider.max = game.steps.length - 1;
    log.replaceChildren(
      ...game.steps.slice(1).map(([seat, text], number) => {
        const entry = document.createElement("li");
        entry.textContent = `${who(seat)}: ${texts[text]}`;
        entry.addEventListener("click", () => show(number + 1));
        return entry;
      }),
    );
    show(move);
  }

  const targets = { first: () => 0, back: (by) => at - by, next: (by) => at + by, last: () => Infinity };
  const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last" };
  for (const button of all("button[data-go]")) button.addEventListener("click", () => show(targets[button.dataset.go](1)));
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  choice.addEventListener("change", () => {
    history.replaceState(null, "", `?game=${encodeURIComponent(choice.value)}`);
    open(choice.value, 0);
  });
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input[type=text], textarea");
    if (!(event.key in keys) || typing || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(targets[keys[event.key]](event.shiftKey ? 10 : 1));
  });
  const asked = new URLSearchParams(location.search);
  open(asked.get("game"), Number.parseInt(asked.get("move"), 10) || 0);
})();
