// Pans and zooms the main board: by dragging, by pinching, with the wheel, or with its buttons.
class Zoom {
  constructor(view) {
    Object.assign(this, { view, svg: view.svg, times: 1, centre: null, pointers: new Map(), size: [1, 1] });
    const button = (sign, ariaLabel, onclick) => made("button", { type: "button", ariaLabel, onclick }, sign);
    this.buttons = made(
      "div",
      { className: "zoom" },
      button("+", "Zoom in", () => this.by(1.5)),
      button("\u2212", "Zoom out", () => this.by(1 / 1.5)),
    );
    view.element.append(this.buttons);
    this.svg.addEventListener("pointerdown", (event) => this.down(event));
    this.svg.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"])
      this.svg.addEventListener(name, ({ pointerId }) => this.pointers.delete(pointerId));
    this.svg.addEventListener("click", (event) => this.travelled > 10 && event.detail && event.stopPropagation());
    this.svg.addEventListener(
      "wheel",
      (event) => this.isLarge && (event.preventDefault(), this.by(Math.exp(-event.deltaY / 400), event)),
      { passive: false },
    );
    new ResizeObserver(
      ([{ contentRect }]) => ((this.size = [contentRect.width, contentRect.height]), this.draw()),
    ).observe(view.element);
  }

  // Pixels to each unit of the picture.
  get scale() {
    return this.times * Math.min(this.size[0] / this.view.box[2], this.size[1] / this.view.box[3]);
  }

  // Whether its places are too small for a finger when all of it shows.
  get isLarge() {
    return (
      this.view.element.classList.contains("main") && (this.view.picture.tile > 0 || this.scale / this.times < 0.75)
    );
  }

  draw() {
    const [x, y, width, height] = this.view.box;
    if (!this.isLarge) this.times = 1;
    const [across, down] = this.isLarge && this.scale ? this.size.map((one) => one / this.scale) : [width, height];
    const within = (wanted, first, whole, seen) =>
      seen >= whole ? first + whole / 2 : Math.min(Math.max(wanted, first + seen / 2), first + whole - seen / 2);
    this.centre = [within(this.centre?.[0] ?? 0, x, width, across), within(this.centre?.[1] ?? 0, y, height, down)];
    this.svg.setAttribute(
      "viewBox",
      [this.centre[0] - across / 2, this.centre[1] - down / 2, across, down].map((one) => one.toFixed(1)).join(" "),
    );
    this.buttons.hidden = !this.isLarge;
    this.view.element.classList.toggle("zoomed", this.times > 1);
  }

  // What is under the pointer stays there.
  by(factor, pointer) {
    const [before, { left, top }] = [this.scale, this.svg.getBoundingClientRect()];
    this.times = Math.max(1, Math.min(this.times * factor, (2.5 * this.times) / before));
    const offset = pointer
      ? [pointer.clientX - left - this.size[0] / 2, pointer.clientY - top - this.size[1] / 2]
      : [0, 0];
    this.centre = this.centre.map((one, way) => one + offset[way] / before - offset[way] / this.scale);
    this.earlier = null;
    this.draw();
  }

  down(event) {
    if (event.isPrimary) this.pointers.clear();
    this.travelled = this.pointers.size ? Infinity : 0;
    this.pointers.set(event.pointerId, event);
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last || !event.buttons || !this.isLarge) return;
    const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    const other = [...this.pointers.values()].find((one) => one !== last);
    this.pointers.set(event.pointerId, event);
    if (other) return this.by(apart(event, other) / (apart(last, other) || 1), other);
    if (this.times === 1) return;
    this.travelled += apart(event, last);
    this.centre = [
      this.centre[0] - (event.clientX - last.clientX) / this.scale,
      this.centre[1] - (event.clientY - last.clientY) / this.scale,
    ];
    this.draw();
  }

  // Closes in on a few places that are too small to tap, and goes back afterwards. Others are only brought into view.
  attendTo(spots) {
    if (this.earlier) [[this.times, this.centre], this.earlier] = [this.earlier, null];
    if (this.isLarge && spots.length) {
      const [xs, ys] = ["x", "y"].map((way) => spots.map((spot) => spot[way]));
      const [middle, reach] = [
        [xs, ys].map((one) => (Math.min(...one) + Math.max(...one)) / 2),
        [xs, ys].map((one) => Math.max(...one) - Math.min(...one)),
      ];
      const isOnATile =
        this.view.picture.tile &&
        spots.every(({ form }) => form === "point") &&
        Math.max(...reach) < this.view.picture.tile;
      const isSeen = ({ x, y }) =>
        [x, y].every((one, way) => Math.abs(one - this.centre[way]) * this.scale < this.size[way] / 2);
      if (isOnATile)
        [this.earlier, this.times] = [
          [this.times, this.centre],
          Math.max(this.times, (this.times * Math.min(1.9, Math.min(...this.size) / 150)) / this.scale),
        ];
      if (isOnATile || !spots.some(isSeen)) this.centre = isOnATile ? middle : [xs[0], ys[0]];
    }
    this.draw();
  }
}
