// Shows a picture with its marks. The shapes come ready-made from rulebook/drawing/sprites.py, with blanks.
const escaped = (text) =>
  String(text).replace(
    /[&<>"']/g,
    (sign) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[sign] ?? `&#${sign.charCodeAt(0)};`,
  );
const SEAT_COLOURS = 6;
const seatClass = (seat) => (seat ? `seat-${((seat - 1) % SEAT_COLOURS) + 1}` : "no-seat");
const isCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

function made(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Gives a parent just these children, and leaves alone those that are in place already.
function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) child === next ? (next = next.nextElementSibling) : parent.insertBefore(child, next);
}

function svgElement(markup) {
  const holder = document.createElementNS("http://www.w3.org/2000/svg", "g");
  holder.innerHTML = markup;
  return holder.firstElementChild;
}

class PictureView {
  constructor(kit, number) {
    Object.assign(this, { kit, picture: kit.pictures[number], drawn: new Map(), marks: [] });
    const { size, backdrop, foreground, showsDice, showsCards, tile } = this.picture;
    this.title = made("div", { className: "title" });
    this.element = made(
      "div",
      {
        className: `zone pictured${showsDice ? " dice" : ""}${showsCards ? " of-cards" : ""}${tile ? " endless" : ""}`,
      },
      this.title,
    );
    this.element.dataset.zone = number;
    const layers = `<g class="scene" role="img">${backdrop}<g class="marks"></g>${foreground}</g><g class="targets"></g>`;
    this.element.insertAdjacentHTML(
      "beforeend",
      `<svg class="picture" viewBox="0 0 ${size.join(" ")}">${layers}</svg>`,
    );
    [this.svg, this.scene, this.layer, this.targets] = ["svg", ".scene", ".marks", ".targets"].map((one) =>
      this.element.querySelector(one),
    );
    this.box = [0, 0, ...size];
    this.element.style.setProperty("--across", size[0]);
  }

  // On a table with no edge, a place is a column, a row, and a point round the tile there or 0.
  spot(at) {
    const { spots, tile } = this.picture;
    if (!tile) return spots[at.join()];
    const one = spots[at[2] ?? 0];
    return (
      one && {
        ...one,
        x: one.x + at[0] * tile,
        y: one.y - at[1] * tile,
        words: one.words.replace("0, 0", `${at[0]}, ${at[1]}`),
      }
    );
  }

  // `others` are all the marks on its place.
  stamp(mark, others, isStressed) {
    const [{ sharing, sprites, faces }, spot] = [this.kit, this.spot(mark.at)];
    const { look: given = "", emblem = "", svg = "", fill = "", ink = "" } = faces[mark.face] ?? {};
    const [whose, name] = [this.picture.numbersSeats ? mark.whose : "", spot.name ?? ""];
    const group = sharing[mark.shape] ? others.filter((one) => sharing[one.shape] === sharing[mark.shape]) : [mark];
    const isAside = mark.shape === "text" && spot.form !== "space" && others.some((one) => sharing[one.shape]);
    const [side, place, words] = [Math.ceil(Math.sqrt(group.length)), group.indexOf(mark), mark.label || whose || name];
    const letters = [...words].length;
    const parts =
      sprites[`${mark.shape} ${spot.room} ${isAside ? "aside" : given || (letters > 3 ? "long" : "short")}`];
    const blanks = {
      fill,
      ink,
      words,
      whose,
      x: spot.x + (((place % side) - (side - 1) / 2) * spot.width) / side,
      y: spot.y + ((Math.floor(place / side) - (Math.ceil(group.length / side) - 1) / 2) * spot.height) / side,
      scale: 1 / side,
      seat: seatClass(mark.owner),
      own: this.kit.seatStyles[mark.owner],
      label: mark.label,
      named: mark.label || name,
      covered: words === name ? "" : name,
      size: Math.min(side > 1 ? 20 : 15, (1.75 * spot.width) / (letters || 1)),
      reach: 3.5 * Math.max([...mark.label].length - 1, 0),
      path: spot.path ?? "",
      turn: 90 * (mark.at[4] ?? 0),
      where: mark.at.slice(0, 2).join(", "),
    };
    const written = (value) => (typeof value === "number" ? Math.round(value * 100) / 100 : escaped(value));
    const stamped = (template, markup = {}) =>
      template.replace(/\{(\w+)\}/g, (_, blank) => markup[blank] ?? written(blanks[blank]));
    return stamped(parts.body, {
      emblem,
      svg,
      halo: isStressed ? stamped(parts.halo) : "",
      tab: whose && mark.label ? stamped(parts.tab) : "",
    });
  }

  // Marks that are alike are drawn once. Each has the `numbers` of all that it stands for.
  placed(marks) {
    const found = new Map();
    for (const mark of marks.filter(({ at }) => this.spot(at))) {
      const key = [mark.shape, mark.at, mark.owner, mark.meaning, mark.label].join("|");
      if (!found.has(key)) found.set(key, { ...mark, key, numbers: [] });
      found.get(key).numbers.push(mark.number);
    }
    return [...found.values()];
  }

  // What isn't in the `old` zone has a halo.
  show(zone, old) {
    const [before, known] = [this.marks, new Set(this.placed((old ?? zone).marks).map(({ key }) => key))];
    this.marks = this.placed(zone.marks);
    const [byPlace, drawn] = [new Map(), new Map()];
    for (const mark of this.marks) byPlace.set(`${mark.at}`, [...(byPlace.get(`${mark.at}`) ?? []), mark]);
    const isEverything =
      this.marks.length > 12 && this.marks.filter(({ key }) => known.has(key)).length < this.marks.length / 2;
    for (const mark of this.marks) {
      const [others, isNew] = [
        byPlace.get(`${mark.at}`),
        !known.has(mark.key) && !isEverything && !this.picture.showsDice,
      ];
      const looks = [mark.key, isNew, mark.face, ...others.map(({ key }) => key)].join();
      drawn.set(looks, (mark.element = this.drawn.get(looks) ?? svgElement(this.stamp(mark, others, isNew))));
      if (mark.face !== null) mark.element.dataset.face = mark.face;
    }
    arrange(this.layer, [...(this.drawn = drawn).values()]);
    this.title.textContent = zone.title;
    this.element.classList.toggle("blank", !this.marks.length);
    this.scene.setAttribute(
      "aria-label",
      [`${this.picture.title}.`, ...this.marks.map(({ words }) => words), this.picture.layout].join(" "),
    );
    if (this.picture.tile) this.box = this.roundTheTiles();
    if (this.wasShown && !isCalm()) this.animate(before);
    this.wasShown = true;
  }

  // With room for a tile all round.
  roundTheTiles() {
    const { tile } = this.picture;
    const [columns, rows] = [0, 1].map((way) => [-1, 1, ...this.marks.flatMap(({ at }) => [at[way] - 1, at[way] + 1])]);
    const [left, top] = [Math.min(...columns) - 0.6, -Math.max(...rows) - 0.6];
    return [left, top, Math.max(...columns) + 0.6 - left, 0.6 - Math.min(...rows) - top].map((one) => one * tile);
  }

  // A mark that has gone from one place and come to another slides. Any other that is new grows.
  animate(before) {
    const [was, now] = [before, this.marks].map((marks) => new Set(marks.map(({ key }) => key)));
    const gone = before.filter(({ key }) => !now.has(key));
    for (const mark of this.marks.filter(({ key }) => !was.has(key)).slice(0, 40)) {
      const [{ x, y }, alike] = [
        this.spot(mark.at),
        gone.findIndex((one) => ["shape", "owner", "label"].every((part) => one[part] === mark[part])),
      ];
      const from = alike < 0 || mark.shape === "die" ? null : this.spot(gone.splice(alike, 1)[0].at);
      const start = from
        ? `translate(${from.x - x}px, ${from.y - y}px)`
        : mark.shape === "die"
          ? "rotate(-200deg) scale(0.6)"
          : "scale(1.7)";
      const origin = { transformOrigin: `${x}px ${y}px` };
      mark.element.animate(
        [
          { ...origin, transform: start, opacity: from ? 1 : 0 },
          { ...origin, transform: "none", opacity: 1 },
        ],
        { duration: 320, easing: "ease-out" },
      );
    }
  }
}
