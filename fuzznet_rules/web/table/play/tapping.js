// Makes the things on the table that show a choice into its buttons. view/table/targets.py says which those are.
const FINGER = 22;

class Tapping {
  // `choose` is given a choice for the picker, or nothing to go back.
  constructor(table, choose) {
    Object.assign(this, { table, choose, things: new Map() });
    table.felt.addEventListener("keydown", (event) => this.steer(event));
  }

  // What shows one argument of a state's move. Each has a `thing`, with a `key`, and the `digit`, `next` or `part` that it gives.
  *showing(picker, state, argument) {
    const { offer, kind, left } = state;
    const [slot, following, mover] = [kind.slots[argument], kind.slots[argument + 1], picker.game.now.actor];
    const chosen = (earlier) => valueAt(kind.slots[earlier], left[0]?.[earlier]);
    for (const target of offer.arguments[argument].targets) {
      const { every, holder, key } = target;
      if (every === "seat") {
        for (const [seat, mat] of this.table.mats)
          yield { thing: { key: mat, element: mat.firstChild, label: mat.ariaLabel, mat }, digit: placeOf(slot, seat) };
        continue;
      }
      const [view, zone] = [
        this.table.views.get(target.zone),
        this.table.shown.zones.find(({ number }) => number === target.zone),
      ];
      const isWhose =
        holder === undefined ? zone?.seat === mover : holder < 0 ? zone?.seat !== mover : zone?.seat === chosen(holder);
      if (!zone || !view?.element.isConnected || (zone.seat && !isWhose)) continue;
      if (zone.marks) yield* this.inPicture(view, target, state, argument, mover);
      for (const place of zone.places
        ? view.places.filter((one) => key === undefined || one.key === chosen(key))
        : []) {
        const cards = place.laid
          .filter(({ value }) => value !== undefined)
          .map(({ element, value, copy }) => ({ thing: { key: element, element }, value, copy }));
        const digit = placeOf(slot, place.key);
        if (every === "place")
          yield {
            thing: { key: place.element, element: place.element, label: `${zone.title} ${place.caption}` },
            digit,
          };
        else
          for (const { value, ...card } of cards)
            yield every === "card"
              ? { ...card, digit: placeOf(slot, value) }
              : { ...card, digit, next: placeOf(following, value) };
      }
    }
  }

  *inPicture(view, { zone, mark, at, every, around, ...gives }, { kind, left }, argument, mover) {
    const { spots, tile } = view.picture;
    const thing = (key, ...some) => ({ key: `${zone} ${key}`, view, spots: some });
    const marked = (number) => view.marks.find(({ numbers }) => numbers.includes(number));
    const values = (place) => new Set(left.map((digits) => digits[place]));
    if (every === "gap") {
      for (const [digit, next] of left.map((digits) => digits.slice(argument))) {
        const place = [valueAt(kind.slots[argument], digit), valueAt(kind.slots[argument + 1], next)];
        yield {
          thing: thing(place, { ...view.spot(place), width: tile - 10, height: tile - 10, form: "gap" }),
          digit,
          next,
        };
      }
    } else if (around) {
      for (const digit of values(argument)) {
        const [number, points] = [valueAt(kind.slots[argument], digit) - around[0], around[1]];
        const place = marked(Math.floor(number / (points || 1)))
          ?.at.slice(0, 2)
          .concat(points && (number % points) + 1);
        if (place)
          yield {
            thing: thing(place, {
              ...view.spot(place),
              ...(points ? { width: 15, height: 15 } : { width: tile - 10, height: tile - 10, form: "gap" }),
            }),
            digit,
          };
      }
    } else if (mark !== undefined) {
      const placed = marked(mark);
      const isAnothers =
        placed?.owner &&
        placed.owner !== mover &&
        view.marks.some(({ owner, shape }) => owner === mover && shape === placed.shape);
      if (placed && !isAnothers) yield { thing: thing(placed.at, view.spot(placed.at)), ...gives };
    } else if (at.includes(null)) {
      const keys = Object.keys(spots).filter(
        (key) =>
          key.split(",").length === at.length &&
          key.split(",").every((value, way) => [null, Number(value)].includes(at[way])),
      );
      yield { thing: thing(at, ...keys.map((key) => spots[key])), ...gives };
    } else if (view.spot(at)) {
      yield { thing: thing(at, view.spot(at)), ...gives };
    }
  }

  // The things for the argument in hand, each with its `choice`, the legal `moves` that it leaves, and whether it `isOn`.
  *forState(picker, state) {
    const { kind, argument } = state;
    if (kind.slots[argument].isSubset) {
      for (const at of picker.subsets(state)) {
        for (const { thing, digit, copy } of this.showing(picker, state, at)) {
          const ticked = picker.copiesOf(state, at, digit);
          if (digit >= 0)
            yield {
              ...thing,
              choice: { toggle: { argument: at, place: digit, copy } },
              isLegal: picker.supply(state, at)[digit] > 0,
              isOn: copy === undefined ? ticked.length > 0 : ticked.includes(copy),
              ticks: copy === undefined ? ticked.length : 0,
              moves: [],
            };
        }
      }
      return;
    }
    const part = picker.game.data.sorts[kind.slots[argument].sort].isOrdering ? picker.openPart(state) : undefined;
    for (const { thing, digit, next, part: value } of this.showing(picker, state, argument)) {
      if (digit < 0 || next < 0) continue;
      const picks = [
        value === undefined ? { argument, digit } : { argument, value, part },
        ...(next === undefined ? [] : [{ argument: argument + 1, digit: next }]),
      ];
      const isOn =
        value !== undefined && state.picks.some((pick) => pick.argument === argument && pick.value === value);
      const moves = isOn ? [] : picker.narrowed(state, picks);
      yield { ...thing, choice: isOn ? null : { picks }, isOn, isLegal: moves.length > 0, moves };
    }
  }

  // Before a move is named, a thing leads into the move that it fits. If it fits several, the player is asked which.
  *forOpening(picker) {
    const fitting = new Map();
    for (const offer of picker.legal.keys()) {
      const state = picker.opened(offer);
      const leadsIn =
        state.kind.slots.length && !state.kind.slots[0].isSubset && offer.arguments[0].targets[0]?.every !== "seat";
      for (const thing of leadsIn ? this.forState(picker, state) : []) {
        const others = fitting.get(thing.key) ?? [];
        if (
          !others.some(
            ({ choice }) =>
              choice.offer === offer &&
              `${choice.picks.map(Object.values)}` === `${thing.choice.picks.map(Object.values)}`,
          )
        )
          fitting.set(thing.key, [...others, { ...thing, choice: { ...thing.choice, offer } }]);
      }
    }
    for (const alike of fitting.values()) {
      const [legal, open] = [
        alike.filter(({ isLegal }) => isLegal),
        alike.filter(({ choice }) => picker.legal.get(choice.offer).length),
      ];
      if (legal.length > 1 || (legal.length && alike.length > 1 && alike[0].element))
        yield {
          ...legal[0],
          choice: { among: alike.map(({ choice }) => choice) },
          moves: legal.flatMap(({ moves }) => moves),
        };
      else
        yield (
          legal[0] ??
          (open.length > 1
            ? { ...open[0], choice: { among: open.map(({ choice }) => choice) } }
            : (open[0] ?? alike[0]))
        );
    }
  }

  // Offers all that can be tapped now. What was tapped stays marked, and tapping something else instead starts afresh.
  offer(picker) {
    const [wanted, things] = [
      (state) => (state.offer ? this.forState(picker, state) : state.among ? [] : this.forOpening(picker)),
      new Map(),
    ];
    const add = (thing) =>
      things.get(thing.key)?.isLegal || things.get(thing.key)?.isOn || things.set(thing.key, thing);
    for (const thing of picker ? wanted(picker.state) : []) add(thing);
    const { offer, left, argument, kind, tapped } = picker?.state ?? {};
    for (const at of offer ? upTo(argument).filter((one) => !kind.slots[one].isSubset) : []) {
      const isChosen = ({ digit, next }) =>
        digit === left[0][at] && (next === undefined || (at + 1 < argument && next === left[0][at + 1]));
      const found = [...this.showing(picker, picker.state, at)].filter(isChosen);
      for (const { thing } of found.some(({ thing }) => thing.key === tapped)
        ? found.filter(({ thing }) => thing.key === tapped)
        : found.slice(0, 1))
        add({ ...thing, isOn: true, choice: null });
    }
    for (const thing of picker?.states.length > 1 ? wanted(picker.states[0]) : []) {
      if (thing.isLegal && !thing.choice.toggle)
        add({
          ...thing,
          isLegal: false,
          isOn: thing.key === tapped,
          choice: thing.key === tapped ? null : { ...thing.choice, restarts: true },
        });
    }
    this.mark(things, picker?.states.length === 1);
    return [...things.values()].filter(({ isLegal }) => isLegal);
  }

  mark(things, isOpening) {
    const { felt, views, main } = this.table;
    const focused = [...this.things.values()].find(({ element }) => element === document.activeElement);
    for (const { element, restore } of this.things.values()) restore?.(element);
    this.things = things;
    const marked = [...things.values()].filter(({ isLegal, isOn }) => isLegal || isOn);
    for (const thing of [...things.values()].filter(({ view }) => !view)) Tapping.press(thing);
    for (const card of felt.querySelectorAll(".card.refused"))
      card.classList.toggle("outdone", Boolean(card.parentNode.querySelector(".legal")));
    for (const view of [...views.values()].filter(({ targets }) => targets)) {
      const own = marked.filter((thing) => thing.view === view);
      view.targets.innerHTML = own.map((thing) => Tapping.outline(thing, view)).join("");
      view.targets.classList.toggle(
        "many",
        own.length > 24 ||
          (isOpening && own.every(({ spots }) => view.marks.some(({ at }) => view.spot(at) === spots[0]))),
      );
      own.forEach((thing, at) => (thing.element = view.targets.children[at]));
      own[0]?.element.setAttribute("tabindex", 0);
    }
    main?.zoom.attendTo(marked.filter(({ view, isLegal }) => view === main && isLegal).flatMap(({ spots }) => spots));
    if (focused) (things.get(focused.key)?.element ?? this.first)?.focus({ preventScroll: true });
    const isInView = ({ element }) =>
      [element.getBoundingClientRect(), felt.getBoundingClientRect()].reduce(
        (own, whole) => own.top >= whole.top && own.bottom <= whole.bottom,
      );
    const legal =
      felt.scrollHeight > felt.clientHeight + 2
        ? marked.filter(({ isLegal, view }) => isLegal && !(view && view === main && felt.closest(".wide")))
        : [];
    if (legal.length && !legal.slice(0, 30).some(isInView))
      legal[0].element
        .closest(".zone, .mat")
        .scrollIntoView({ block: "nearest", behavior: isCalm() ? "instant" : "smooth" });
  }

  get first() {
    return [...this.things.values()].find(({ isLegal }) => isLegal)?.element;
  }

  // Makes a card, a place or a seat's name a button, until it is restored.
  static press(thing) {
    const { element, mat = element, isLegal, isOn, label, choice, ticks } = thing;
    const state = isOn ? "chosen" : isLegal ? "legal" : choice.restarts ? "other" : "refused";
    const was = Object.fromEntries(
      ["role", "aria-label", "tabindex", "aria-pressed", "data-ticks"].map((name) => [
        name,
        element.getAttribute(name),
      ]),
    );
    mat.classList.add(state);
    if (isLegal || isOn)
      Object.assign(element, {
        role: "button",
        tabIndex: 0,
        ariaLabel: label
          ? [
              label,
              ...[...element.querySelectorAll(".card, .fact")].map((one) => one.ariaLabel ?? one.textContent),
            ].join(". ")
          : was["aria-label"],
        ariaPressed: choice?.toggle || isOn ? String(Boolean(isOn)) : null,
      });
    if (ticks) element.dataset.ticks = ticks;
    thing.restore = () => {
      mat.classList.remove(state);
      for (const [name, value] of Object.entries(was))
        value === null ? element.removeAttribute(name) : element.setAttribute(name, value);
    };
  }

  // A dot on a place that is free, a ring round one that isn't, and an arrow into a row or a column.
  static outline({ spots, isOn }, view) {
    const [xs, ys] = ["x", "y"].map((way) => spots.map((spot) => spot[way]));
    const [{ path, form, width, height, words }, x, y] = [spots[0], Math.min(...xs), Math.min(...ys)];
    const here = spots[1] ? [] : view.marks.filter(({ at, shape }) => shape !== "tile" && view.spot(at) === spots[0]);
    const isFree =
      !isOn &&
      !here.some(({ shape }) => shape !== "highlight") &&
      (spots[1] || ["cell", "hex", "corner", "edge"].includes(form));
    const [across, down, corner] = [
      Math.max(...xs) - x + width + 4,
      Math.max(...ys) - y + height + 4,
      form === "cell" || form === "gap" ? 8 : 99,
    ];
    const [round, rx] = [form === "land" ? 64 : 0, Math.min(corner, (form === "land" ? 64 : down) / 2)];
    const shape = path
      ? `<path d="${path}"/>`
      : `<rect x="${x - (round || width + 4) / 2}" y="${y - (round || height + 4) / 2}" width="${round || across}" height="${round || down}" rx="${rx}"/>`;
    const about = spots[1] ? words.replace(xs[0] === xs[1] ? /, row.*/ : /column.*, /, "") : words;
    const label = here.map((mark) => mark.words).join(" ") || capital(about.replace(/^ (at|on) /, "")) || "Here";
    const arrow =
      xs[0] === xs[1]
        ? `${x - 11},${y - height / 2 - 3} ${x + 11},${y - height / 2 - 3} ${x},${y - height / 2 + 13}`
        : `${x - width / 2 - 3},${y - 11} ${x - width / 2 - 3},${y + 11} ${x - width / 2 + 13},${y}`;
    const dot = !isFree
      ? ""
      : spots[1]
        ? `<polygon points="${arrow}"/>`
        : `<circle cx="${x}" cy="${y}" r="${form === "corner" ? 8 : 6.5}"/>`;
    return `<g class="target ${isOn ? "chosen" : "legal"}${isFree ? " free" : ""}" role="button" tabindex="-1" aria-label="${escaped(label)}">${shape}${dot}</g>`;
  }

  // In a picture a tap counts for the nearest place, if that is within a finger's reach. It returns whether it chose anything.
  tapped({ target, clientX, clientY, detail }) {
    const things = [...this.things.values()];
    const holding = things.filter(({ element, mat = element, view }) => mat?.contains(target) && !(view && detail));
    let [thing] = holding.sort((a, b) => b.isLegal - a.isLegal);
    const view = !thing && things.find((one) => one.view?.svg.contains(target))?.view;
    if (view) {
      const toPicture = view.svg.getScreenCTM().inverse();
      const [point, pixel] = [new DOMPoint(clientX, clientY).matrixTransform(toPicture), toPicture.a];
      const apart = ({ spots, isLegal, isOn }) => {
        const [gap, middle] = spots.map((spot) => Tapping.distances(point, spot)).sort((a, b) => a[0] - b[0])[0];
        return gap > FINGER * pixel
          ? Infinity
          : gap +
              middle / 50 +
              (isLegal || isOn ? 0 : spots[0].ends ? 12 * pixel : spots[0].form === "corner" ? 8 * pixel : 0.5);
      };
      [[thing] = []] = things
        .filter((one) => one.view === view)
        .map((one) => [one, apart(one)])
        .filter(([, far]) => far < Infinity)
        .sort((a, b) => a[1] - b[1]);
    }
    if (thing) this.choose(thing.choice && { ...thing.choice, tapped: thing.key });
    return Boolean(thing);
  }

  // How far a point is from a place, and from its middle.
  static distances({ x, y }, spot) {
    const middle = Math.hypot(x - spot.x, y - spot.y);
    if (!spot.ends)
      return [
        spot.form === "cell" || spot.form === "gap" || spot.form === "space"
          ? Math.hypot(
              Math.max(Math.abs(x - spot.x) - spot.width / 2, 0),
              Math.max(Math.abs(y - spot.y) - spot.height / 2, 0),
            )
          : Math.max(middle - spot.width / 2, 0),
        middle,
      ];
    const [x0, y0, x1, y1] = spot.ends;
    const along = Math.max(
      0,
      Math.min(1, ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1)),
    );
    return [Math.min(middle, Math.hypot(x - x0 - along * (x1 - x0), y - y0 - along * (y1 - y0))), middle];
  }

  // An arrow key goes to the nearest thing that way which can be chosen.
  steer(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const elements = [...this.things.values()]
      .filter(({ isLegal, isOn }) => isLegal || isOn)
      .map(({ element }) => element);
    if (!way || !elements.includes(event.target)) return;
    event.preventDefault();
    const middle = (element) =>
      [element.getBoundingClientRect()].map((box) => [box.x + box.width / 2, box.y + box.height / 2])[0];
    const [x, y] = middle(event.target);
    const far = (element) =>
      [middle(element)]
        .map(([x1, y1]) => [(x1 - x) * way[0] + (y1 - y) * way[1], Math.abs((x1 - x) * way[1] + (y1 - y) * way[0])])
        .map(([on, off]) => (on > 1 ? on + 1.9 * off : Infinity))[0];
    const [[next, distance]] = elements.map((element) => [element, far(element)]).sort((a, b) => a[1] - b[1]);
    if (distance === Infinity) return;
    next.focus();
    this.table.main?.zoom.attendTo(
      [...this.things.values()].find(({ element, view }) => element === next && view === this.table.main)?.spots ?? [],
    );
  }
}
