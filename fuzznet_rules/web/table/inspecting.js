// Shows a card large on a hover or a long press, and opens a heap or a small picture on a tap.
class Inspector {
  constructor(felt, kit) {
    Object.assign(this, {
      kit,
      large: made("div", { className: "large-card", hidden: true }),
      sheet: made("dialog", { className: "spread" }),
    });
    felt.after(this.large, this.sheet);
    for (const area of [felt, this.sheet]) {
      area.addEventListener("pointerover", (event) => event.pointerType === "mouse" && this.soon(event.target, 400));
      area.addEventListener(
        "pointerdown",
        (event) => ((this.wasHeld = false), this.soon(event.pointerType === "mouse" ? null : event.target, 380, true)),
      );
      for (const name of ["pointerup", "pointercancel", "pointerleave", "focusout"])
        area.addEventListener(name, () => this.soon(null));
      area.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && this.soon(target, 700));
      area.addEventListener(
        "contextmenu",
        (event) => event.pointerType !== "mouse" && event.target.closest("[data-face]") && event.preventDefault(),
      );
      area.addEventListener(
        "click",
        (event) => this.wasHeld && ((this.wasHeld = false), event.stopPropagation()),
        true,
      );
    }
    this.sheet.addEventListener("click", () => this.sheet.close());
    this.sheet.addEventListener("close", () => this.sheet.replaceChildren());
  }

  soon(target, delay, isPress = false) {
    clearTimeout(this.waiting);
    if (!this.large.hidden) Object.assign(this.large, { hidden: true }).replaceChildren();
    const holder = target?.closest("[data-face]");
    if (holder)
      this.waiting = setTimeout(() => holder.isConnected && (this.wasHeld = this.enlarge(holder) && isPress), delay);
  }

  // Beside the card, where there is room. It returns whether there was anything to show.
  enlarge(holder) {
    const [face, box] = [this.kit.faces[holder.dataset.face], holder.getBoundingClientRect()];
    if (!face.look || face.style === "dice") return false;
    const height = Math.min(face.isCard ? 340 : 170, innerHeight - 16, (innerWidth - 16) / face.shape);
    const [width, within] = [
      height * face.shape,
      (wanted, size, room) => Math.max(8, Math.min(wanted, room - size - 8)),
    ];
    const above =
      box.top > height + 16 ? box.top - height - 8 : box.bottom + height + 16 < innerHeight ? box.bottom + 8 : null;
    const left =
      above !== null
        ? box.left + (box.width - width) / 2
        : box.left > innerWidth / 2
          ? box.left - width - 8
          : box.right + 8;
    Object.assign(this.large.style, {
      width: `${width}px`,
      left: `${within(left, width, innerWidth)}px`,
      top: `${within(above ?? box.top, height, innerHeight)}px`,
    });
    this.large.replaceChildren(faceElement(face));
    (this.sheet.open ? this.sheet : this.sheet.parentNode).append(Object.assign(this.large, { hidden: false }));
    addEventListener("pointerdown", () => this.soon(null), { once: true, capture: true });
    return true;
  }

  // For a tap that chose nothing.
  tapped(target) {
    const [card, picture] = [target.closest(".card"), target.closest(".pictured:not(.main, .dice) > svg")];
    if (card?.heap)
      this.open(
        capital(card.heap.label),
        card.heap.cards.map(({ face, copies }) => this.listed(face, copies)),
      );
    else if (picture) this.open(picture.previousSibling.textContent, [picture.cloneNode(true)]);
    else if (card?.dataset.face) this.enlarge(card);
  }

  listed(number, copies) {
    const face = this.kit.faces[number];
    const element = made(
      "div",
      { className: "card", role: "img", ariaLabel: face.words },
      faceElement(face),
      made("b", { className: "count" }, copies > 1 ? copies : ""),
    );
    element.dataset.face = number;
    element.style.setProperty("--shape", face.shape);
    return element;
  }

  open(title, contents) {
    this.sheet.replaceChildren(
      made("p", {}, made("b", {}, title), made("button", { type: "button" }, "Close")),
      made("div", {}, ...contents),
    );
    this.sheet.showModal();
  }

  clear() {
    this.soon(null);
    this.sheet.close();
  }
}
