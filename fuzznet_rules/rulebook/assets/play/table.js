// Shows a game on the page: its pictures with the places that can be tapped, the scores, the state and the moves.
function made(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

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
      (picture.showsDice && !picture.seat && picture.width < 300 ? this.one(".latest") : this.panels[picture.seat]).append(figure);
      return figure;
    });
    this.panels.forEach((panel, seat) => (panel.dataset.seat = seat));
    const key = made("ul", { className: "key", ariaLabel: "Key" });
    const entries = new Map(pictures.flatMap((picture) => picture.key).toReversed().map(([swatch, meaning]) => [meaning, swatch]));
    key.innerHTML = [...entries].reverse().map(([meaning, swatch]) => `<li>${swatch}${escaped(meaning)}</li>`).join("");
    this.one(".table").replaceChildren(...this.panels.filter((panel) => panel.children.length), key);
    this.one(".table").hidden = !this.panels.some((panel) => panel.children.length);
    this.one(".log").replaceChildren();
    this.logged = [];
  }

  marksAt(step) {
    const values = this.game.pictured(step);
    return this.game.data.pictures.map((picture, at) => placedMarks(picture, values[at], this.game.words));
  }

  // What has come since the step `since` has a halo. The panel of the seat `first` comes before the others.
  show(since, first) {
    const { game } = this;
    const old = this.marksAt(game.steps[since]);
    this.marks = this.marksAt(game.now);
    game.data.pictures.forEach((picture, at) => {
      const known = new Set(old[at].map((mark) => mark.identity));
      const svg = this.figures[at].querySelector("svg");
      svg.querySelector(".marks").innerHTML = this.marks[at].map((mark) => markSvg(picture, mark, !known.has(mark.identity))).join("");
      this.figures[at].classList.toggle("blank", !this.marks[at].length);
      svg.setAttribute("aria-label", [`${picture.title}.`, ...this.marks[at].map((mark) => markWords(picture, mark)), picture.layout].join(" "));
    });
    const mover = game.now.actor || game.now.cells[game.data.toMove];
    this.panels.forEach((panel, seat) => {
      panel.classList.toggle("moved", seat > 0 && seat === mover && !game.isOver);
      panel.style.order = seat === first ? -1 : seat ? 1 : 0;
    });
    this.showScores();
    const lines = game.data.state.filter((state) => state.isListed).flatMap((state) => [...game.words.lines(state, game.now.cells)]);
    this.one(".state").replaceChildren(...lines.map((line) => made("li", {}, capital(line))));
    this.showLog();
  }

  showScores() {
    const { points, totals } = this.game.standing();
    const row = (title, numbers, className = "") => made("tr", { className }, made("th", { scope: "row" }, title), ...numbers.map((number) => made("td", {}, number)));
    const seats = totals.map((_, at) => made("th", { scope: "col" }, at + 1));
    const lines = this.game.data.standing.lines.map((line, at) => row(capital(line.title), points[at]));
    const body = made("tbody", {}, ...lines, ...(lines.length > 1 ? [row("Total", totals, "total")] : []));
    this.one(".scores").replaceChildren(made("thead", {}, made("tr", {}, made("th", { scope: "col" }, "Score of seat"), ...seats)), body);
    this.one(".scores").hidden = !lines.length;
  }

  showLog() {
    const [log, steps] = [this.one(".log"), this.game.steps.slice(1)];
    const differs = this.logged.findIndex((step, at) => step !== steps[at]);
    while (differs >= 0 && log.children.length > differs) log.lastChild.remove();
    for (const step of steps.slice(log.children.length)) {
      const changes = step.isWorded || !step.changes.length ? [] : [" ", made("span", { className: "changes" }, `${capital(step.changes.join("; "))}.`)];
      log.append(made("li", {}, step.words || capital(step.text), ...changes));
    }
    this.logged = steps;
    log.scrollTop = log.scrollHeight;
  }

  // The outline of a target, or nothing if it isn't on show for this seat.
  outline({ picture: number, mark, at }, seat) {
    const picture = this.game.data.pictures[number];
    if (picture.seat && picture.seat !== seat) return null;
    if (mark !== undefined) {
      const placed = this.marks[number].find(({ numbers }) => numbers.includes(mark));
      return placed && { ...picture.spots[placed.at], owner: placed.owner };
    }
    const fits = (key) => key.split(",").length === at.length && key.split(",").every((value, way) => at[way] === null || at[way] === Number(value));
    const spots = at.includes(null) ? Object.keys(picture.spots).filter(fits).map((key) => picture.spots[key]) : [picture.spots[at.join()]];
    if (spots.length === 1) return spots[0];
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
    for (const { target, outline } of outlined) {
      if (hasOwn && outline.owner && outline.owner !== seat) continue;
      const css = `target-place ${target.isOn ? "chosen" : target.isLegal ? "legal" : "refused"}`;
      const shape = outline.path ? `<path class="${css}" d="${outline.path}"/>` : new Spot(...outline.box).box(css, outline.name ? 99 : 8, 3);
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
