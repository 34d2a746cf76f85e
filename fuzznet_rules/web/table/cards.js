// Shows a zone of cards, tokens or dice: fans, stacks, rows and heaps, as view/table/zones.py describes them.
const MOST_IN_A_HEAP = 6;
const MOST_BACKS = 9;

function faceElement(face) {
  face.template ??= made("template", { innerHTML: face.svg }).content.firstChild;
  return document.importNode(face.template, true);
}

const sizeOf = (place) => place.count ?? 0;

class CardsView {
  constructor(kit, number) {
    Object.assign(this, { kit, known: new Map(), places: [] });
    [this.title, this.holder] = [made("div", { className: "title" }), made("div", { className: "places" })];
    this.element = made("div", { className: "zone", role: "group" }, this.title, this.holder);
    this.element.dataset.zone = number;
  }

  // What lies in a place, each with its `face` and how many it stands for. One that the watcher knows has a `value`.
  laid({ lay, cards, count, top, back }, playedBy) {
    if (lay === "aside") return [{ face: back, count, isHeap: true }];
    if (!cards || (lay === "stack" && !cards.some((one) => one.face === top) && cards.length > 1)) {
      if (count === 0) return [];
      if (lay === "fan" && count)
        return upTo(Math.min(count, MOST_BACKS)).map((at) => ({
          face: back,
          copy: at,
          count: at === Math.min(count, MOST_BACKS) - 1 ? count : 0,
        }));
      return [{ face: top ?? back, count: count ?? "?", isStack: count !== 1, isHeap: Boolean(cards) }];
    }
    if ((lay === "heap" && cards.length > MOST_IN_A_HEAP) || (lay === "stack" && count > 1)) {
      return [
        {
          face: top ?? this.latest(cards),
          count,
          isStack: true,
          isHeap: true,
          value: lay === "stack" ? cards[0].value : undefined,
        },
      ];
    }
    const { isCard, style } = this.kit.faces[cards[0]?.face] ?? {};
    const isSpread =
      lay === "fan"
        ? style === "playing cards" || (isCard ? count <= 7 : count <= 5)
        : (!isCard || (lay === "row" && !playedBy.length)) && count <= 5;
    const merged = new Map();
    for (const card of cards)
      merged.set(card.value, { ...card, copies: card.copies + (merged.get(card.value)?.copies ?? 0) });
    const arrival = ({ face }) => playedBy.findLastIndex((one) => one.face === face);
    const sorted = [...merged.values()].sort(
      (a, b) => arrival(a) - arrival(b) || this.kit.faces[a.face].order - this.kit.faces[b.face].order,
    );
    return sorted.flatMap(({ value, face, copies }) =>
      isSpread
        ? upTo(copies).map((copy) => ({ value, face, copy }))
        : { value, face, count: copies > 1 ? copies : 0, isStack: copies > 2, by: playedBy[arrival({ face })]?.seat },
    );
  }

  // A heap shows the card that was seen to come last.
  latest(cards) {
    const before = new Map(this.places.flatMap((one) => one.cards ?? []).map(({ face, copies }) => [face, copies]));
    const [come, top] = [
      cards.findLast(({ face, copies }) => copies > (before.get(face) ?? 0)),
      cards.find(({ face }) => face === this.top),
    ];
    return (this.top = (come ?? top ?? cards.at(-1)).face);
  }

  kept(key, make) {
    this.next.set(key, this.known.get(key) ?? make());
    return this.next.get(key);
  }

  card(place, one, isNew) {
    const face = this.kit.faces[one.face];
    const element = this.kept([place.label, one.face, one.value, one.copy].join(), () =>
      made("div", {}, faceElement(face), made("b", { className: "count" })),
    );
    const count = one.count === 1 && !one.isStack && !["stack", "aside"].includes(place.lay) ? 0 : one.count;
    const isBack = one.face === place.back;
    element.className = [
      "card",
      face.isCard ? "" : "token",
      face.style === "tokens" ? "round" : "",
      face.isLaid ? "laid" : "",
      one.isStack ? "stacked" : "",
      isNew ? "new" : "",
    ]
      .filter(Boolean)
      .join(" ");
    element.style.setProperty("--shape", face.shape);
    element.lastChild.textContent = count || "";
    element.title = place.lay === "aside" ? place.caption : "";
    if (!isBack) element.dataset.face = one.face;
    const about =
      place.lay === "aside"
        ? `${capital(place.label)}: ${count}`
        : isBack
          ? count === "?"
            ? "Face down"
            : `${counted(count || 1, "card")}, face down`
          : one.isHeap
            ? `${counted(count, "card")}, with ${face.name}`
            : `${face.words}${count ? `. ${count} of them` : ""}`;
    Object.assign(element, {
      role: one.isHeap ? "button" : "img",
      ariaLabel: about,
      ariaHidden: isBack && place.lay === "fan" && !count ? "true" : null,
      heap: one.isHeap && place,
    });
    one.isHeap ? (element.tabIndex = 0) : element.removeAttribute("tabindex");
    return Object.assign(one, { element });
  }

  // What the `old` zone didn't hold is marked as new. `playedBy` has the cards that seats have just played, in order.
  show(zone, old, { nameOf, playedBy = [] }) {
    this.next = new Map();
    const isTrick = !zone.seat && zone.places.length === 1 && sizeOf(zone.places[0]) <= this.kit.players;
    const shown = zone.places.map((place) => {
      const had = new Map(
        (old?.places.find(({ label }) => label === place.label)?.cards ?? []).map(({ value, copies }) => [
          value,
          copies,
        ]),
      );
      const gained = (place.cards ?? [])
        .filter(({ value, copies }) => copies > (had.get(value) ?? 0))
        .map(({ value }) => value);
      const isMarked = old && had.size > 0 && gained.length < had.size && place.lay !== "dice";
      const laid = this.laid(place, isTrick ? playedBy : []).map((one) =>
        this.card(
          place,
          one,
          isMarked && gained.includes(one.value) && (one.copy ?? Infinity) >= (had.get(one.value) ?? 0),
        ),
      );
      const element = this.kept(place.label, () =>
        made("div", {}, made("div", { className: "cards" }), made("div", { className: "under" })),
      );
      const empty = this.kit.faces[place.back] ?? { shape: 1 };
      element.className = `place ${place.lay} ${seatClass(place.by)}${laid.length ? "" : " empty"}${empty.isCard ? "" : " of-tokens"}${place.cards ? "" : " unseen"}`;
      element.style.setProperty("--shape", empty.shape);
      element.style.setProperty("--cards", laid.length);
      laid.forEach(({ element: card, by }, at) => {
        card.style.setProperty("--from-middle", at - (laid.length - 1) / 2);
        by ? (card.dataset.by = nameOf(by)) : delete card.dataset.by;
      });
      arrange(
        element.firstChild,
        laid.map((one) => one.element),
      );
      const caption = place.by ? nameOf(place.by) : place.caption;
      element.lastChild.replaceChildren(
        ...(caption ? [made("span", { className: "caption" }, caption)] : []),
        ...place.tags.map((tag) => factElement(this.kit, { ...tag, isBare: true })),
      );
      return { ...place, element, laid };
    });
    [this.places, this.known] = [shown, this.next];
    arrange(
      this.holder,
      shown.map(({ element }) => element),
    );
    this.title.textContent = this.element.ariaLabel = zone.title;
    this.title.hidden = zone.title === "Hand";
    this.element.classList.toggle(
      "trick",
      zone.places.some(({ by }) => by),
    );
    this.element.classList.toggle("several", zone.places.length > 1);
  }
}

// A counter, a flag or any other piece of state, as a chip.
function factElement(kit, { label, value, face, isSecret, isBare }) {
  const element = made("span", { className: `fact${isSecret ? " secret" : ""}`, title: isBare ? label : "" });
  if (!isBare) element.append(value ? `${label} ` : label);
  if (face !== null) element.append(faceElement(kit.faces[face]));
  element.append(made("b", {}, value));
  return element;
}
