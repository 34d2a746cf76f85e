// Shows a game on the page, as one seat sees it: its pictures with the places that can be tapped, the scores, the state and the moves.
function made(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const changeWords = (changes) => (changes.length ? `${capital(changes.map((change) => change.words).join("; "))}.` : "");

class Table {
  constructor(root, game, choose) {
    Object.assign(this, { game, choose, one: (selector) => root.querySelector(selector) });
    const { pictures } = game.data;
    this.panels = [0, ...upTo(game.data.players).map((at) => at + 1)].map((seat) => made("section", { className: `panel ${seatClass(seat)}` }));
    for (const figure of root.querySelectorAll(".latest figure")) figure.remove();
    this.figures = pictures.map((picture, number) => {
      const size = picture.width > 330 || pictures.filter((one) => !one.showsDice).length === 1 ? "large" : "compact";
      const figure = made("figure", { className: size }, made("figcaption", {}, picture.title));
      figure.dataset.picture = number;
      figure.insertAdjacentHTML("beforeend", picture.svg.replace("</svg>", '<g class="targets" aria-hidden="true"></g></svg>'));
      if (picture.table) figure.firstChild.after(made("ul", { className: "key in-hand" }));
      (picture.showsDice && !picture.seat && picture.width < 300 ? this.one(".latest") : this.panels[picture.seat]).append(figure);
      return figure;
    });
    this.panels.forEach((panel, seat) => (panel.dataset.seat = seat));
    const key = made("ul", { className: "key", ariaLabel: "Key" });
    const entries = new Map(pictures.flatMap((picture) => picture.key).toReversed().map(([swatch, meaning]) => [meaning, swatch]));
    key.innerHTML = [...entries].reverse().map(([meaning, swatch]) => `<li>${swatch}${escaped(meaning)}</li>`).join("");
    this.one(".table").replaceChildren(...this.panels.filter((panel) => panel.children.length), key);
    this.one(".contest").textContent = game.data.standing.about;
    this.clear();
  }

  // Leaves nothing of the game in the page.
  clear() {
    for (const figure of this.figures) {
      for (const layer of figure.querySelectorAll(".marks, .targets, .in-hand")) layer.replaceChildren();
      figure.querySelector(":scope > svg").removeAttribute("aria-label");
      figure.classList.remove("blank");
    }
    for (const part of [".scores", ".state", ".log", ".recent", ".prompt", ".refusal", ".choices"]) this.one(part).replaceChildren();
    [this.logged, this.marks] = [[], []];
  }

  marksAt(step) {
    const values = this.game.pictured(step, this.seat);
    return this.game.data.pictures.map((picture, at) => placedMarks(picture, values[at], this.game.words, this.seat));
  }

  // What has come since the step `since` has a halo. The panel of the seat `first` comes before the others.
  show(seat, since, first) {
    const { game } = this;
    if (seat !== this.seat) this.clear();
    this.seat = seat;
    const old = this.marksAt(game.steps[since]);
    this.marks = this.marksAt(game.now);
    game.data.pictures.forEach((picture, at) => {
      const known = new Set(old[at].map((mark) => mark.identity));
      const svg = this.figures[at].querySelector(":scope > svg");
      svg.querySelector(".marks").innerHTML = this.marks[at].map((mark) => markSvg(picture, mark, !known.has(mark.identity))).join("");
      fitToTiles(svg);
      if (picture.table) this.figures[at].querySelector(".in-hand").innerHTML = [...game.stateWords.tilesInHand(picture.table, game.now.cells, seat)].map((pile) => pileSvg(picture, ...pile)).join("");
      this.figures[at].hidden = !isAmong(picture.onShow, seat);
      this.figures[at].classList.toggle("blank", !this.marks[at].length);
      svg.setAttribute("aria-label", [`${picture.title}.`, ...this.marks[at].map((mark) => markWords(picture, mark)), picture.layout].join(" "));
    });
    const mover = game.now.actor || game.now.cells[game.data.toMove];
    this.panels.forEach((panel, seat) => {
      panel.classList.toggle("moved", seat > 0 && seat === mover && !game.isOver);
      panel.style.order = seat === first ? -1 : seat ? 1 : 0;
      panel.hidden = [...panel.children].every((figure) => figure.hidden);
    });
    this.one(".table").hidden = this.panels.every((panel) => panel.hidden);
    this.showScores();
    const lines = [...game.stateWords.listing(game.now.cells, seat)];
    this.one(".state").replaceChildren(...lines.map(([line, isSecret]) => made("li", isSecret ? { className: "secret" } : {}, capital(line))));
    this.showLog();
  }

  showScores() {
    const { points, totals, shared, paid } = this.game.standing(this.seat);
    const row = (title, numbers, className = "") => made("tr", { className }, made("th", { scope: "row" }, title), ...numbers.map((number) => made("td", number === null ? { title: "Secret" } : {}, number ?? "?")));
    const seats = totals.map((_, at) => made("th", { scope: "col" }, at + 1));
    const lines = this.game.data.standing.lines.map((line, at) => row(capital(line.title), points[at]));
    if (lines.length > 1) lines.push(row("Total", totals, "total"));
    if (lines.length && shared.length) lines.push(row("With partners", shared, "total"));
    if (paid.length) lines.push(row("Payoff", paid));
    this.one(".scores").replaceChildren(made("thead", {}, made("tr", {}, made("th", { scope: "col" }, "Score of seat"), ...seats)), made("tbody", {}, ...lines));
    this.one(".scores").hidden = !lines.length;
  }

  showLog() {
    const [log, story] = [this.one(".log"), this.game.story(this.seat)];
    const differs = this.logged.findIndex((entry, at) => entry.step !== story[at]?.step);
    while (differs >= 0 && log.children.length > differs) log.lastChild.remove();
    for (const { words, text, changes, isWorded, number } of story.slice(log.children.length)) {
      const told = changeWords(changes.filter((change) => change.isNews || !isWorded));
      log.append(made("li", { value: number }, words || capital(text), ...(told ? [" ", made("span", { className: "changes" }, told)] : [])));
    }
    this.logged = story;
    log.scrollTop = log.scrollHeight;
  }

  // What has happened from the step `since` on. With secrets a seat may have been away, so it misses only draws that it can't see.
  showRecent(since) {
    const [recent, story] = [this.one(".recent"), this.game.story(this.seat, since).slice(this.game.hasSecrets ? 0 : -30)];
    const told = story.filter(({ isDealt, veil }) => !(isDealt && veil)).map(({ words, changes }) => `${words} ${changeWords(changes.filter((change) => change.isNews))}`.trim());
    recent.textContent = told.filter(Boolean).join(this.game.hasSecrets ? "\n" : " ");
    recent.scrollTop = recent.scrollHeight;
  }

  // The outline of a target, or nothing if it isn't on show for this seat.
  outline({ picture: number, mark, at, point }, seat) {
    const picture = this.game.data.pictures[number];
    if (picture.seat && picture.seat !== seat) return null;
    if (mark !== undefined) {
      const placed = this.marks[number].find(({ numbers }) => numbers.includes(mark));
      if (placed && point) return { ...spotOf(picture, [...placed.at.split(",", 2), point].join()), isPoint: true };
      return placed && { ...spotOf(picture, placed.at), owner: placed.owner };
    }
    if (picture.table) return { box: [at[0] * picture.table.side, -at[1] * picture.table.side, picture.table.side - 12, picture.table.side - 12] };
    const fits = (key) => key.split(",").length === at.length && key.split(",").every((value, way) => at[way] === null || at[way] === Number(value));
    const spots = at.includes(null) ? Object.keys(picture.spots).filter(fits).map((key) => picture.spots[key]) : [picture.spots[at.join()]];
    if (spots.length === 1) return spots[0];
    if (picture.isHexagonal) return { boxes: spots.map(({ box }) => box) };
    const [xs, ys] = [0, 1].map((way) => spots.map(({ box }) => box[way]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    return { box: [(left + right) / 2, (top + bottom) / 2, right - left + spots[0].box[2], bottom - top + spots[0].box[3]] };
  }

  // Where the mover's own marks show a value, other players' marks for it don't count.
  offer(targets, seat) {
    const outlined = targets.map((target) => ({ target, outline: this.outline(target, seat) })).filter(({ outline }) => outline);
    const hasOwn = outlined.some(({ outline }) => outline.owner === seat);
    const layers = this.figures.map((figure) => figure.querySelector(".targets"));
    for (const layer of layers) layer.replaceChildren();
    const drawn = new Set();
    for (const { target, outline } of outlined) {
      if (hasOwn && outline.owner && outline.owner !== seat) continue;
      const css = `target-place ${target.isOn ? "chosen" : target.isLegal ? "legal" : "refused"}`;
      const hexagons = () => `<g>${(outline.boxes ?? [outline.box]).map((box) => new Spot(...box).hexagon(css, 2)).join("")}</g>`;
      const rounded = () => new Spot(...outline.box).box(css, outline.name || outline.isPoint ? 99 : 8, outline.isPoint ? -2 : 3);
      const shape = outline.path ? `<path class="${css}" d="${outline.path}"/>` : this.game.data.pictures[target.picture].isHexagonal && !outline.isSmall ? hexagons() : rounded();
      // Two marks on one place, such as a token and its badge, give the same choice twice.
      if (drawn.size === drawn.add(JSON.stringify([target.picture, shape, target.choice?.picks, target.choice?.toggle])).size) continue;
      const where = outline.path && !target.isLegal ? "afterbegin" : "beforeend";
      layers[target.picture].insertAdjacentHTML(where, shape);
      layers[target.picture][where === "afterbegin" ? "firstChild" : "lastChild"].addEventListener("click", () => target.choice && this.choose(target.choice));
    }
  }

  // On a narrow screen the places to tap may lie behind what is asked, or further down.
  bringIntoView() {
    const [asking, places] = [this.one(".asking"), [...this.one(".table").querySelectorAll(".target-place.legal")]];
    const bottom = getComputedStyle(asking).position === "sticky" ? asking.getBoundingClientRect().top : innerHeight;
    const top = document.querySelector("header")?.offsetHeight ?? 0;
    const isSeen = (place) => place.getBoundingClientRect().top >= top && place.getBoundingClientRect().bottom <= bottom;
    const figures = [...new Set(places.map((place) => place.closest("figure")))];
    if (!figures.length || figures.some((figure) => places.filter((place) => figure.contains(place)).every(isSeen))) return;
    const shifts = figures.map((figure) => figure.getBoundingClientRect()).map((box) => Math.min(box.top - top, Math.max(box.bottom - bottom + 4, 0)));
    const smooth = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    scrollBy({ top: shifts.sort((a, b) => Math.abs(a) - Math.abs(b))[0], behavior: smooth ? "smooth" : "instant" });
  }
}
