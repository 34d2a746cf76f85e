// Builds a move a piece at a time. A pick narrows what an argument can be, and the legal moves say which picks lead on.
const MOST_BUTTONS = 14;
const MOST_TRIED = 5000;

class Picker {
  constructor(game) {
    const legal = new Map(game.offers.map((offer) => [offer, []]));
    for (const move of game.legal) legal.get(game.offerOf(move)).push(move);
    Object.assign(this, { game, legal, supplies: new WeakMap(), indexes: new WeakMap(), openings: new Map() });
    // A state has the offer, the legal moves that are left as their digits, the picks so far, and the argument in hand.
    // Before a move is named it is empty, or has the choices `among` which a tap has left.
    const only = legal.size === 1 && this.kindOf(game.offers[0]).slots.length ? this.opened(game.offers[0]) : null;
    this.states = [only ? this.advanced(only, game.legal.length === 1 ? 0 : only.kind.slots.length) : {}];
  }

  get state() {
    return this.states.at(-1);
  }

  kindOf(offer) {
    return this.game.data.kinds[offer.kind];
  }

  opened(offer) {
    const kind = this.kindOf(offer);
    if (!this.openings.has(offer))
      this.openings.set(offer, {
        offer,
        kind,
        left: this.legal.get(offer).map((move) => digitsOf(kind, move)),
        picks: [],
        ticked: {},
        argument: 0,
      });
    return this.openings.get(offer);
  }

  // Passes over each argument before `end` that has only one value left. Where a piece goes is still for the player to tap.
  advanced(state, end = state.kind.slots.length) {
    const {
      kind: { slots },
      left,
      picks,
      offer,
    } = state;
    const isPicked = (at) => picks.some((pick) => pick.argument === at);
    const isWhereTo = (at) =>
      at > 0 &&
      offer.arguments[at].targets.length > 0 &&
      offer.arguments[at].noun === offer.arguments[at - 1].noun &&
      !offer.arguments[at].isATurn &&
      offer.arguments[at].noun !== "";
    const isSettled = (at) =>
      radix(slots[at]) === 1 ||
      ((isPicked(at) || !(slots[at].isSubset || isWhereTo(at))) && left.every((digits) => digits[at] === left[0][at]));
    let { argument } = state;
    while (argument < end && isSettled(argument)) argument++;
    return { ...state, argument };
  }

  // For each place of a subset, the most copies of it that any move which is left has.
  supply({ kind, left }, argument) {
    if (!this.supplies.has(left)) this.supplies.set(left, []);
    const [known, slot] = [this.supplies.get(left), kind.slots[argument]];
    if (known[argument]) return known[argument];
    const most = Array(slot.count).fill(0);
    const digits = slot.picks
      ? new Set(left.map((one) => one[argument]))
      : [left.reduce((mask, one) => mask | one[argument], 0)];
    for (const digit of digits) {
      placesIn(slot, digit).forEach(
        (place, at, places) => (most[place] = Math.max(most[place], at + 1 - places.indexOf(place))),
      );
    }
    return (known[argument] = most);
  }

  // The copies of a place that are ticked.
  copiesOf({ ticked }, argument, place) {
    return (ticked[argument] ?? []).filter((one) => one.place === place).map((one) => one.copy);
  }

  tickedDigit({ kind, ticked }, argument) {
    return digitOf(
      kind.slots[argument],
      (ticked[argument] ?? []).map((one) => one.place),
    );
  }

  // Without a `copy`, each toggle ticks one more, until all are ticked and it clears them.
  toggled(state, { argument, place, copy }) {
    const on = this.copiesOf(state, argument, place);
    copy ??= upTo(this.supply(state, argument)[place] || 1).find((one) => !on.includes(one));
    const kept = (state.ticked[argument] ?? []).filter(
      (one) => one.place !== place || (copy !== undefined && one.copy !== copy),
    );
    return {
      ...state,
      ticked: {
        ...state.ticked,
        [argument]: copy === undefined || on.includes(copy) ? kept : [...kept, { place, copy }],
      },
    };
  }

  // Subsets that follow each other are chosen together.
  subsets({ kind, argument } = this.state) {
    const end = kind.slots.findIndex((slot, at) => at >= argument && !slot.isSubset);
    return upTo(end < 0 ? kind.slots.length : end).slice(argument);
  }

  rowOf(slot, digit) {
    return this.game.data.sorts[slot.sort].rows[valueAt(slot, digit) - 1];
  }

  // The first part of a row that the moves which are left don't agree on.
  openPart({ kind, left, argument }) {
    const rows = left.map((digits) => this.rowOf(kind.slots[argument], digits[argument]));
    return Math.max(0, rows[0]?.findIndex((part, at) => rows.some((row) => row[at] !== part)) ?? 0);
  }

  // A pick is `{argument, digit}`, or for a row `{argument, value, part}`, where a missing part means any of them.
  allows(kind, { argument, digit, value, part }, given) {
    if (digit !== undefined) return given === digit;
    const row = this.rowOf(kind.slots[argument], given);
    return part === undefined ? row.includes(value) : row[part] === value;
  }

  narrowed(state, picks) {
    const [first] = picks;
    if (first?.digit === undefined)
      return state.left.filter((digits) => picks.every((pick) => this.allows(state.kind, pick, digits[pick.argument])));
    if (!this.indexes.has(state.left)) this.indexes.set(state.left, []);
    const indexes = this.indexes.get(state.left);
    if (!indexes[first.argument]) {
      indexes[first.argument] = new Map();
      for (const digits of state.left)
        indexes[first.argument].get(digits[first.argument])?.push(digits) ??
          indexes[first.argument].set(digits[first.argument], [digits]);
    }
    return (indexes[first.argument].get(first.digit) ?? []).filter((digits) =>
      picks.every((pick) => this.allows(state.kind, pick, digits[pick.argument])),
    );
  }

  // A choice is `{offer, picks}`, `{toggle}` or `{among}`, and starts afresh if it `restarts`. It gives `{move}`, `{refusal}`,
  // or nothing if there is more to choose.
  choose({ offer, picks = [], toggle, among, restarts, tapped }) {
    if (restarts) this.states.length = 1;
    if (among) return (this.states.push({ among, tapped }), {});
    const state = offer ? this.opened(offer) : this.state;
    const all = [...state.picks, ...picks];
    if (toggle) {
      const { argument, place } = toggle;
      const next = this.toggled(state, toggle);
      const digit = this.tickedDigit(next, argument);
      if (Number.isNaN(digit))
        return {
          refusal: { words: `no more than ${state.kind.slots[argument].picks} can be chosen`, kind: state.kind },
        };
      if (!this.supply(state, argument)[place]) return this.refused(state, [...all, { argument, digit }]);
      this.states[this.states.length - (offer ? 0 : 1)] = next;
      return {};
    }
    const left = this.narrowed(state, picks);
    if (!left.length) return this.refused(state, all);
    const next = this.advanced({ ...state, left, picks: all, tapped });
    if (next.argument === state.kind.slots.length) return { move: moveOf(state.kind, left[0]) };
    this.states.push(next);
    return {};
  }

  refused({ kind }, picks) {
    let moves = [[]];
    kind.slots.forEach((slot, argument) => {
      const own = picks.filter((pick) => pick.argument === argument);
      const exact = own.findLast((pick) => pick.digit !== undefined);
      const fitting = (some) =>
        upTo(slot.isSubset ? Math.min(radix(slot), MOST_TRIED) : slot.count).filter((digit) =>
          some.every((pick) => this.allows(kind, pick, digit)),
        );
      const digits = exact ? [exact.digit] : fitting(own);
      moves = moves
        .slice(0, Math.ceil(MOST_TRIED / (digits.length || 1)))
        .flatMap((start) => digits.slice(0, MOST_TRIED).map((digit) => [...start, digit]));
    });
    const legal = new Set(this.game.legal);
    const refused = moves.map((digits) => moveOf(kind, digits)).filter((move) => !legal.has(move));
    const refusal = refused.length
      ? this.game.refusal(refused, this.game.now.actor)
      : { words: "that doesn't go with what you have chosen so far" };
    return { refusal: { ...refusal, kind } };
  }

  back() {
    this.states.pop();
  }

  // What has been chosen so far, and what is wanted next.
  prompt() {
    const { offer, kind, left, argument, picks } = this.state;
    const { notation, data } = this.game;
    const given = (at) => notation.argument(kind.slots[at], left[0][at]);
    const chosen = upTo(argument)
      .filter((at) => radix(kind.slots[at]) > 1 && !offer.heading?.includes(at))
      .flatMap(given);
    const heading = offer.heading
      ?.map((part) => (typeof part === "string" ? part : part < argument ? listed(given(part)) : "\u2026"))
      .join("");
    const [slot, { name, noun, wanted, isATurn }] = [kind.slots[argument], offer.arguments[argument]];
    const sort = data.sorts[slot.sort];
    chosen.push(
      ...picks
        .filter((pick) => pick.argument === argument)
        .map((pick) => notation.value(sort.parts[pick.part ?? 0], pick.value)),
    );
    let words = isATurn
      ? "how to turn it"
      : offer.arguments[argument].targets.some(({ every }) => every === "gap")
        ? "where it goes"
        : wanted;
    if (slot.isSubset) {
      const [number, ticked] = [this.howMany(), Object.values(this.state.ticked).flat().length];
      words = `${number ? counted(number, noun || "item") : `any ${noun && this.subsets().length === 1 ? `${noun}s` : "that you want"}`} (${ticked} chosen)`;
    } else if (sort.isOrdering) {
      words = `the ${sort.nouns[0] || name} for ${sort.names[this.openPart(this.state)]}`;
    }
    return { move: heading?.replace(/ (the |a )?\u2026$/, "") ?? kind.title, chosen, wanted: words, rule: offer.rule };
  }

  howMany({ kind, left, argument } = this.state) {
    const slot = kind.slots[argument];
    const size = left.length && this.subsets().length === 1 && placesIn(slot, left[0][argument]).length;
    return size && left.every((digits) => placesIn(slot, digits[argument]).length === size) ? size : 0;
  }

  isByParts({ kind, left, argument } = this.state) {
    const { rows, isOrdering } = this.game.data.sorts[kind.slots[argument].sort];
    const count = new Set(left.map((digits) => digits[argument])).size;
    return Boolean(rows) && count > (isOrdering ? 1 : MOST_BUTTONS);
  }

  // Every choice that could be a button. Each has a `label`, a `choice`, whether it `isLegal`, and perhaps a `face`. Of many
  // values, or of a pile's cards, only the legal ones are there.
  buttons() {
    const { state, game } = this;
    if (!state.offer) {
      const choices = state.among ?? [...this.legal.keys()].map((offer) => ({ offer, picks: [] }));
      return choices.map((choice) => ({
        label: this.kindOf(choice.offer).title,
        choice,
        isLegal: this.narrowed(this.opened(choice.offer), choice.picks).length > 0,
      }));
    }
    const { kind, left, argument, offer } = state;
    const slot = kind.slots[argument];
    if (slot.isSubset) {
      const group = this.subsets();
      const toggles = group.flatMap((at) =>
        this.supply(state, at).flatMap((copies, place) =>
          upTo(copies).map((copy) => ({
            label: `${group.length > 1 ? `${capital(offer.arguments[at].name)}: ` : ""}${this.label(kind.slots[at], place)}`,
            choice: { toggle: { argument: at, place, copy } },
            isLegal: true,
            isOn: this.copiesOf(state, at, place).includes(copy),
          })),
        ),
      );
      const picks = group.map((at) => ({ argument: at, digit: this.tickedDigit(state, at) }));
      return [
        ...toggles,
        { label: "Done", choice: { picks }, isLegal: this.narrowed(state, picks).length > 0, isLast: true },
      ];
    }
    if (this.isByParts()) {
      const part = this.openPart(state);
      const values = [...new Set(left.map((digits) => this.rowOf(slot, digits[argument])[part]))].sort((a, b) => a - b);
      const sort = game.data.sorts[slot.sort].parts[part];
      return values.map((value) => ({
        label: capital(game.notation.value(sort, value)),
        choice: { picks: [{ argument, value, part }] },
        isLegal: true,
      }));
    }
    const [legal, { faces, isFromAPile, isATurn }] = [
      new Set(left.map((digits) => digits[argument])),
      offer.arguments[argument],
    ];
    const digits =
      slot.count <= MOST_BUTTONS && !game.data.sorts[slot.sort].rows && !isFromAPile && !isATurn
        ? upTo(slot.count)
        : [...legal].sort((a, b) => a - b);
    const about = (digit) =>
      isATurn
        ? { label: ["As it is", "Turned right", "Upside down", "Turned left"][digit], turn: digit }
        : { label: this.label(slot, digit), face: faces?.[digit] };
    return digits.map((digit) => ({
      ...about(digit),
      choice: { picks: [{ argument, digit }] },
      isLegal: legal.has(digit),
    }));
  }

  label(slot, place) {
    const value = valueAt(slot, place);
    return this.game.data.sorts[slot.sort].words?.[value] === `seat ${this.game.now.actor}`
      ? "You"
      : capital(this.game.notation.value(slot.sort, value));
  }
}
