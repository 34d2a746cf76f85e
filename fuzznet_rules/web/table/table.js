// Lays a description of the table out on the felt: the other seats, the main board, what is shared, and the near seat.
const SIZES = [2, 1.75, 1.55, 1.38, 1.24, 1.12, 1, 0.9, 0.82, 0.75, 0.68];
const LARGE_PICTURE = 65000;

function scoreTable({ lines, totals, withPartners, payoffs }, nameOf) {
  const rows = [
    ...(lines.length > 1 ? lines : []),
    { title: lines.length > 1 ? "Total" : lines[0]?.title, seats: totals, isTotal: true },
    { title: "With partners", seats: withPartners, isTotal: true },
    { title: "Payoff", seats: payoffs },
  ].filter(({ seats }) => seats);
  const cell = ({ points }) => made("td", points === null ? { title: "Secret" } : {}, points ?? "?");
  const body = rows.map(({ title, seats, isTotal }) =>
    made("tr", { className: isTotal ? "total" : "" }, made("th", { scope: "row" }, capital(title)), ...seats.map(cell)),
  );
  const heads = (rows[0]?.seats ?? []).map((_, at) => made("th", { scope: "col" }, nameOf(at + 1)));
  return made(
    "table",
    { className: "scores", hidden: !rows.length },
    made("thead", {}, made("tr", {}, made("td"), ...heads)),
    made("tbody", {}, ...body),
  );
}

function keyOf(kit) {
  const entries = new Map(
    kit.pictures
      .flatMap((picture) => picture?.key ?? [])
      .toReversed()
      .map(([swatch, meaning]) => [meaning, swatch]),
  );
  return made("ul", {
    className: "key",
    ariaLabel: "Key",
    innerHTML: [...entries]
      .reverse()
      .map(([meaning, swatch]) => `<li>${swatch}${escaped(meaning)}</li>`)
      .join(""),
  });
}

class Table {
  constructor(stage, kit) {
    const part = (className) => made("div", { className });
    Object.assign(this, {
      stage,
      kit,
      felt: part("felt"),
      others: part("others"),
      board: part("board"),
      middle: part("middle"),
      near: part("near"),
      size: 0,
      times: 0,
    });
    this.felt.append(this.others, this.board, this.middle, this.near);
    const own =
      kit.players > SEAT_COLOURS ? [] : kit.seatStyles.map((one, seat) => `:root .${seatClass(seat)} { ${one} }`);
    for (const old of stage.querySelectorAll(".felt, .large-card, .spread, style")) old.remove();
    stage.prepend(this.felt, made("style", {}, own.join("\n")));
    this.inspector = new Inspector(this.felt, kit);
    this.felt.addEventListener("click", (event) => this.onTap?.(event) || this.inspector.tapped(event.target));
    this.felt.addEventListener("keydown", (event) => {
      if ((event.key !== "Enter" && event.key !== " ") || !event.target.matches("[role=button]")) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    });
    (this.watcher = new ResizeObserver(() => (this.measure(), this.fit(true)))).observe(stage);
    this.clear();
  }

  // Leaves nothing of the game in the page.
  clear() {
    [this.views, this.mats, this.used, this.shown] = [new Map(), new Map(), new Map(), null];
    for (const part of this.felt.children) part.replaceChildren();
    this.inspector.clear();
    for (const flying of this.stage.querySelectorAll(".flying")) flying.remove();
  }

  close() {
    this.clear();
    this.watcher.disconnect();
  }

  view({ number, marks }) {
    if (!this.views.has(number))
      this.views.set(number, marks ? new PictureView(this.kit, number) : new CardsView(this.kit, number));
    return this.views.get(number);
  }

  // An empty zone takes no room. One that has been used stays a while, so that the table keeps still.
  isWorthRoom({ number, seat, places }) {
    if (!places || places.length > 1 || places[0].count !== 0) return Boolean(this.used.set(number, this.times));
    return this.times - this.used.get(number) <= this.kit.players && (seat > 0 || places[0].lay !== "stack");
  }

  // The largest picture that is shared or the near seat's, if it is a board or all that there is.
  mainOf(zones, near) {
    const area = ({ number }) => this.kit.pictures[number].size[0] * this.kit.pictures[number].size[1];
    const pictures = zones.filter(
      (zone) => zone.marks && !this.kit.pictures[zone.number].showsDice && !this.kit.pictures[zone.number].showsCards,
    );
    const [largest] = pictures.filter(({ seat }) => !seat || seat === near).sort((a, b) => area(b) - area(a));
    return largest && (area(largest) >= LARGE_PICTURE || (pictures.length === 1 && !zones.some(({ places }) => places)))
      ? largest
      : null;
  }

  mat(seat, description, { nameOf, about }) {
    if (!this.mats.has(seat)) {
      const head = made(
        "div",
        { className: "head" },
        made("b", { className: "pawn", ariaHidden: "true" }, seat),
        ...["name", "about", "score", "facts"].map((className) => made("span", { className })),
      );
      this.mats.set(
        seat,
        made("section", { style: this.kit.seatStyles[seat] }, head, made("div", { className: "zones" })),
      );
    }
    const [mat, { totals, result }] = [this.mats.get(seat), description.standing];
    const [, name, told, score, facts] = mat.firstChild.children;
    const points = totals?.[seat - 1].points;
    mat.className = `mat ${seatClass(seat)}${seat === description.turn && !result ? " turn" : ""}`;
    mat.dataset.seat = seat;
    [mat.ariaLabel, name.textContent, told.textContent, score.textContent] = [
      nameOf(seat),
      nameOf(seat),
      about?.(seat) ?? "",
      totals ? (points ?? "?") : "",
    ];
    score.title = points === null ? "The score is a secret" : "Score";
    facts.replaceChildren(
      ...description.facts.filter((fact) => fact.seat === seat).map((fact) => factElement(this.kit, fact)),
    );
    return mat;
  }

  // `near` is the seat whose things lie nearest, if any. What has come since the description `old` is marked.
  // So that the table keeps still, things only get smaller, unless a zone has gone or it `mayGrow`.
  show(description, { near = 0, old, mayGrow, ...how }) {
    const flights =
      this.shown && !isCalm() ? new Changes(this.kit, this.shown, description).flights().slice(0, 14) : [];
    const starts = flights.map(({ face, from }) => this.find(from, face)?.getBoundingClientRect());
    const zones = description.zones.filter((zone) => this.isWorthRoom(zone));
    const main = this.mainOf(zones, near);
    const earlier = new Map(old?.zones.map((zone) => [zone.number, zone]));
    for (const zone of zones) this.view(zone).show(zone, earlier.get(zone.number), how);
    for (const zone of zones) this.view(zone).element.classList.toggle("main", zone === main);
    const elements = (seat) =>
      zones.filter((zone) => zone.seat === seat && zone !== main).map((zone) => this.view(zone).element);
    const seats = upTo(this.kit.players).map((at) => ((near + at) % this.kit.players) + 1);
    for (const seat of seats) arrange(this.mat(seat, description, how).lastChild, elements(seat));
    arrange(
      this.others,
      seats.filter((seat) => seat !== near).map((seat) => this.mats.get(seat)),
    );
    arrange(this.near, near ? [this.mats.get(near)] : []);
    const facts = made(
      "div",
      { className: "facts" },
      ...description.facts.filter(({ seat }) => !seat).map((fact) => factElement(this.kit, fact)),
    );
    arrange(this.middle, [...elements(0), ...(facts.children.length ? [facts] : [])]);
    arrange(this.board, main ? [this.view(main).element] : []);
    this.main = main && this.view(main);
    this.stage.classList.toggle("with-board", Boolean(main));
    this.stage.classList.toggle("only-pictures", !zones.some(({ places, seat }) => places || seat));
    this.stage.classList.toggle("with-tiles", Boolean(this.main?.picture.tile));
    this.stage.classList.toggle("watched", !near);
    if (main)
      this.stage.style.setProperty("--aspect", this.main.picture.tile ? 0.95 : this.main.box[2] / this.main.box[3]);
    if (main) this.stage.style.setProperty("--across", zones.length > 1 ? this.main.box[2] : 1000);
    for (const view of this.views.values())
      if (view === this.main || view.zoom || view.picture?.tile) (view.zoom ??= new Zoom(view)).draw();
    if (!this.shown || this.zones !== zones.length) this.measure();
    this.fit(!this.shown || zones.length < this.zones || Boolean(mayGrow));
    [this.zones, this.times] = [zones.length, this.times + Number(description.turn !== this.shown?.turn)];
    this.shown = description;
    this.fly(flights, starts);
  }

  measure() {
    const { clientWidth: width, clientHeight: height, style, classList, parentNode } = this.stage;
    style.setProperty("--wide", `${width}px`);
    style.setProperty("--high", `${height}px`);
    parentNode.classList.toggle("holds-wide", classList.toggle("wide", width >= 560 && width > 1.1 * height));
    this.largest = Math.max(
      SIZES.findIndex((size) => size * 320 <= this.felt.clientWidth),
      0,
    );
  }

  // Makes everything as large as fits. Each size that is tried costs a layout, so it starts from the last one.
  fit(mayGrow) {
    const { felt } = this;
    const fits = (size) => {
      felt.style.setProperty("--size", SIZES[(this.size = size)]);
      return felt.scrollHeight <= felt.clientHeight + 2;
    };
    const [largest, start] = [this.largest, Math.max(this.size - Number(mayGrow), this.largest)];
    if (!fits(start)) while (this.size < SIZES.length - 1 && !fits(this.size + 1));
    else while (mayGrow && this.size > largest) if (!fits(this.size - 1)) return void fits(this.size + 1);
  }

  // The card with that face in a place, or else whatever stands for the place.
  find({ zone, label, seat }, face) {
    const place = this.views.get(zone)?.places.find((one) => one.label === label);
    const card = place?.laid.findLast((one) => one.face === face) ?? place?.laid.at(-1);
    return place?.element.isConnected
      ? (card?.element.firstChild ?? place.element.firstChild)
      : this.mats.get(seat)?.firstChild.firstChild;
  }

  fly(flights, starts) {
    const ends = flights
      .map(({ face, to }) => this.find(to, face))
      .map((element) => element && [element, element.getBoundingClientRect()]);
    flights.forEach(({ face }, at) => {
      if (!starts[at] || !ends[at]) return;
      const [start, [target, end], { shape }] = [starts[at], ends[at], this.kit.faces[face]];
      const flying = made("div", { className: "flying", ariaHidden: "true" }, faceElement(this.kit.faces[face]));
      const over = (box) =>
        `translate(${box.left + box.width / 2}px, ${box.top + box.height / 2}px) translate(-50%, -50%) scale(${Math.min(box.width, box.height * shape) / 100})`;
      const timing = { duration: 340, delay: at * 35, easing: "ease-in-out", fill: "backwards" };
      this.stage.append(flying);
      flying.animate([{ transform: over(start) }, { transform: over(end) }], timing).onfinish = () => flying.remove();
      if (target.matches(".card:not(.stacked) > svg") && !target.nextSibling.textContent)
        target.animate([{ opacity: 0 }, { opacity: 0 }], timing);
    });
  }
}
