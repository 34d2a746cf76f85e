// Steps through the games that viewer.py stored in the page.
(() => {
  const viewer = document.querySelector(".viewer.stepping");
  const one = (selector) => viewer.querySelector(selector);
  const all = (selector) => [...viewer.querySelectorAll(selector)];
  const { texts, games, kit, cells, values } = JSON.parse(one("script").textContent);
  const table = new Table(one(".stage"), kit);
  const nameOf = (seat) => `Seat ${seat}`;
  const [choice, sides, slider, log] = [one(".choice select"), one("p.side select"), one("input"), one(".log")];
  let game;
  let at;
  // The seat whose side is taken, or 0, and the game's steps as it sees them.
  let side;
  let steps;

  function tableAfter(moves) {
    const numbers = Array(cells + values).fill(0);
    for (const changed of (game.tables[side] ?? game.tables[0]).slice(0, moves + 1)) {
      for (let at = 0; at < changed.length; at += 2) numbers[changed[at]] = changed[at + 1];
    }
    return filled(kit.stencil, { tables: kit.tables, cells: numbers, values: numbers.slice(cells), seat: side });
  }

  function show(wanted) {
    const last = steps.length - 1;
    at = Math.min(Math.max(wanted, 0), last);
    const [[, move, words, changes], seen] = [steps[at], tableAfter(at)];
    table.show(seen, { near: side, old: tableAfter(Math.max(at - 1, 0)), nameOf });
    one(".scores").replaceWith(scoreTable(seen.standing, nameOf));
    one(".contest").textContent = seen.standing.about;
    one(".count").textContent = `Move ${at} of ${last}`;
    one(".words").textContent = texts[words] || (at ? capital(texts[move]) : "The starting position.");
    one(".move").textContent = texts[move];
    one(".written").hidden = !at;
    one(".changes").textContent = capital(changes.map((change) => texts[change]).join("; "));
    one(".why").textContent = at === game.moment ? game.why : "";
    one(".outcome").textContent = at === last ? game.outcome : "";
    one(".now").scrollTop = 0;
    offerPlay(game, at);
    for (const button of all("button[data-go]")) {
      button.setAttribute(
        "aria-disabled",
        at === { first: 0, back: 0, next: last, last, moment: game.moment }[button.dataset.go],
      );
    }
    slider.value = at;
    log.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const entry = log.children[at - 1];
    entry?.setAttribute("aria-current", "step");
    log.scrollTop = entry ? entry.offsetTop - log.clientHeight / 3 : 0;
  }

  async function offerPlay(shown, moves) {
    if (!shown.play) return;
    one(".play-on").removeAttribute("href"); // Until the new one is written, it would lead to another position.
    const hash = await GameLink.write(
      shown.play,
      shown.sides[0].slice(1, moves + 1).map((step) => texts[step[1]]),
    );
    if (shown === game && moves === at)
      Object.assign(one(".play-on"), { href: `${viewer.dataset.top}play.html${hash}`, hidden: false });
  }

  // Browsers limit how often the address may change, so a change that is refused is tried again.
  let [waiting, shown] = [];
  function remember(how = "replaceState") {
    const address = `?${new URLSearchParams({ ...(game.id !== "record" && { game: game.id }), move: at, ...(side && { seat: side }) })}`;
    clearTimeout(waiting);
    try {
      history[how](null, "", address);
    } catch {
      // The browser refused. The change is tried again below.
    }
    shown = location.search;
    if (location.search !== address) waiting = setTimeout(remember, 1000, how);
  }

  function go(wanted) {
    show(wanted);
    remember();
  }

  function open(id, move, seat) {
    game = games.find((other) => other.id === id) ?? games[0];
    side = game.sides[seat] ? seat : 0;
    steps = game.sides[side];
    table.clear();
    if (sides) sides.value = side;
    const notice = one(".notice");
    notice.hidden = id === null || game.id === id;
    notice.textContent = `This page has no game called \u201c${id}\u201d. It shows \u201c${game.title}\u201d instead.`;
    choice.value = game.id;
    slider.max = steps.length - 1;
    one('[data-go="moment"]').hidden = !game.why;
    log.replaceChildren(
      ...steps.slice(1).map(([, text, words], number) => {
        const entry = document.createElement("li");
        entry.textContent = texts[words] || capital(texts[text]);
        entry.addEventListener("click", () => go(number + 1));
        return entry;
      }),
    );
    show(Number.isNaN(move) ? game.moment : move);
  }

  function openAddress() {
    clearTimeout(waiting);
    const asked = new URLSearchParams((shown = location.search));
    open(asked.get("game"), Number.parseInt(asked.get("move"), 10), Number(asked.get("seat")));
  }

  const targets = {
    first: () => 0,
    back: (by) => at - by,
    next: (by) => at + by,
    last: () => Infinity,
    moment: () => game.moment,
  };
  const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last" };
  for (const button of all("button[data-go]"))
    button.addEventListener("click", () => go(targets[button.dataset.go](1)));
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  choice.addEventListener("change", () => {
    open(choice.value, NaN, side);
    remember("pushState");
  });
  sides?.addEventListener("change", () => {
    open(game.id, at, Number(sides.value));
    remember();
  });
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input[type=text], textarea, select");
    if (!(event.key in keys) || typing || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(targets[keys[event.key]](event.shiftKey ? 10 : 1));
  });
  one(".key").replaceWith(keyOf(kit));
  addEventListener("popstate", () => location.search !== shown && openAddress());
  openAddress();
})();
