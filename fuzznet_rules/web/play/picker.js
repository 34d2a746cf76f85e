// Builds a move a piece at a time. A pick narrows what an argument can be, and the legal moves say which picks lead on.
const MOST_BUTTONS = 14;
const MOST_TRIED = 5000;

class Picker {
  constructor(game) {
    this.game = game;
    const legal = new Map(game.offers.map((offer) => [offer, []]));
    for (const move of game.legal) legal.get(game.offerOf(move)).push(move);
    this.legal = legal;
    this.supplies = new WeakMap();
    // Each state has the offer, the legal moves that are left as their digits, the picks so far, and the argument in hand.
    this.states = [legal.size === 1 && this.kindOf(game.offers[0]).slots.length ? this.opened(game.offers[0]) : {}];
  }

  get state() {
    return this.states.at(-1);
  }

  kindOf(offer) {
    return this.game.data.kinds[offer.kind];
  }

  opened(offer) {
    const kind = this.kindOf(offer);
    const left = this.legal.get(offer).map((move) => digitsOf(kind, move));
    return { offer, kind, left, picks: [], ticked: {}, argument: 0 };
  }

  // For each place of a subset, the most copies of it that any move which is left has.
  supply({ kind, left }, argument) {
    if (!this.supplies.has(left)) this.supplies.set(left, []);
    const [known, slot] = [this.supplies.get(left), kind.slots[argument]];
    if (known[argument]) return known[argument];
    const most = Array(slot.count).fill(0);
    const digits = slot.picks ? new Set(left.map((one) => one[argument])) : [left.reduce((mask, one) => mask | one[argument], 0)];
    for (const digit of digits) {
      placesIn(slot, digit).forEach((place, at, places) => (most[place] = Math.max(most[place], at + 1 - places.indexOf(place))));
    }
    return (known[argument] = most);
  }

  // The copies of a place that are ticked.
  copiesOf({ ticked }, argument, place) {
    return (ticked[argument] ?? []).filter((one) => one.place === place).map((one) => one.copy);
  }

  tickedDigit({ kind, ticked }, argument) {
    return digitOf(kind.slots[argument], (ticked[argument] ?? []).map((one) => one.place));
  }

  // Without a `copy`, each toggle ticks one more, until all are ticked and it clears them.
  toggled(state, { argument, place, copy }) {
    const on = this.copiesOf(state, argument, place);
    copy ??= upTo(this.supply(state, argument)[place] || 1).find((one) => !on.includes(one));
    const kept = (state.ticked[argument] ?? []).filter((one) => one.place !== place || (copy !== undefined && one.copy !== copy));
    return { ...state, ticked: { ...state.ticked, [argument]: copy === undefined || on.includes(copy) ? kept : [...kept, { place, copy }] } };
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
    return state.left.filter((digits) => picks.every((pick) => this.allows(state.kind, pick, digits[pick.argument])));
  }

  // A choice is `{offer, picks}` or `{toggle}`. It gives `{move}`, `{refusal}`, or nothing if there is more to choose.
  choose({ offer, picks = [], toggle }) {
    const state = offer ? this.opened(offer) : this.state;
    const all = [...state.picks, ...picks];
    if (toggle) {
      const { argument, place } = toggle;
      const next = this.toggled(state, toggle);
      const digit = this.tickedDigit(next, argument);
      if (Number.isNaN(digit)) return { refusal: { words: `you can't choose more than ${state.kind.slots[argument].picks}` } };
      if (!this.supply(state, argument)[place]) return this.refused(state, [...all, { argument, digit }]);
      this.states[this.states.length - (offer ? 0 : 1)] = next;
      return {};
    }
    const left = this.narrowed(state, picks);
    if (!left.length) return this.refused(state, all);
    let { argument } = state;
    const isSettled = (at) => radix(state.kind.slots[at]) === 1 || (all.some((pick) => pick.argument === at) && left.every((digits) => digits[at] === left[0][at]));
    while (argument < state.kind.slots.length && isSettled(argument)) argument++;
    if (argument === state.kind.slots.length) return { move: moveOf(state.kind, left[0]) };
    this.states.push({ ...state, left, picks: all, argument });
    return {};
  }

  refused({ kind }, picks) {
    let moves = [[]];
    kind.slots.forEach((slot, argument) => {
      const own = picks.filter((pick) => pick.argument === argument);
      const exact = own.findLast((pick) => pick.digit !== undefined);
      const fitting = (some) => upTo(slot.isSubset ? Math.min(radix(slot), MOST_TRIED) : slot.count).filter((digit) => some.every((pick) => this.allows(kind, pick, digit)));
      const digits = exact ? [exact.digit] : fitting(own);
      moves = moves.slice(0, Math.ceil(MOST_TRIED / (digits.length || 1))).flatMap((start) => digits.slice(0, MOST_TRIED).map((digit) => [...start, digit]));
    });
    const legal = new Set(this.game.legal);
    const refused = moves.map((digits) => moveOf(kind, digits)).filter((move) => !legal.has(move));
    return { refusal: refused.length ? this.game.refusal(refused) : { words: "that doesn't go with what you have chosen so far" } };
  }

  back() {
    this.states.pop();
  }

  // What has been chosen so far, and what is wanted next.
  prompt() {
    const { offer, kind, left, argument, picks } = this.state;
    if (!offer) return { wanted: "choose a move" };
    const { words, data } = this.game;
    const chosen = upTo(argument).filter((at) => radix(kind.slots[at]) > 1).flatMap((at) => words.argument(kind.slots[at], left[0][at]));
    const [slot, name] = [kind.slots[argument], offer.names[argument]];
    const sort = data.sorts[slot.sort];
    chosen.push(...picks.filter((pick) => pick.argument === argument).map((pick) => words.value(sort.parts[pick.part ?? 0], pick.value)));
    const part = !slot.isSubset && this.isByParts() ? ` for ${sort.names[this.openPart(this.state)]}` : "";
    const wanted = slot.isSubset ? `choose ${this.howMany()}, then Done` : part && sort.isOrdering ? `choose${part}` : `choose the ${name}${part.replace(" for", "'s")}`;
    return { move: capital(kind.words), chosen, wanted, rule: offer.rule };
  }

  howMany({ kind, left, argument } = this.state) {
    const slot = kind.slots[argument];
    const size = slot.picks && left.length && this.subsets().length === 1 && placesIn(slot, left[0][argument]).length;
    return size && left.every((digits) => placesIn(slot, digits[argument]).length === size) ? size : "any that you want";
  }

  isByParts({ kind, left, argument } = this.state) {
    const { rows, isOrdering } = this.game.data.sorts[kind.slots[argument].sort];
    const count = new Set(left.map((digits) => digits[argument])).size;
    return Boolean(rows) && count > (isOrdering ? 1 : MOST_BUTTONS);
  }

  // Each has a `label`, a `choice`, and whether it `isLegal`. Of many values, or of a pile's cards, only the legal ones are offered.
  buttons() {
    const { state, game } = this;
    if (!state.offer) {
      return [...this.legal].map(([offer, moves]) => ({ label: capital(this.kindOf(offer).words), choice: { offer }, isLegal: moves.length > 0 }));
    }
    const { kind, left, argument, offer } = state;
    const slot = kind.slots[argument];
    if (slot.isSubset) {
      const group = this.subsets();
      const toggles = group.flatMap((at) =>
        this.supply(state, at).flatMap((copies, place) =>
          upTo(copies).map((copy) => ({
            label: `${group.length > 1 ? `${capital(offer.names[at])}: ` : ""}${this.label(kind.slots[at], place)}`,
            choice: { toggle: { argument: at, place, copy } },
            isLegal: true,
            isOn: this.copiesOf(state, at, place).includes(copy),
          })),
        ),
      );
      const picks = group.map((at) => ({ argument: at, digit: this.tickedDigit(state, at) }));
      return [...toggles, { label: "Done", choice: { picks }, isLegal: this.narrowed(state, picks).length > 0, isLast: true }];
    }
    if (this.isByParts()) {
      const part = this.openPart(state);
      const values = [...new Set(left.map((digits) => this.rowOf(slot, digits[argument])[part]))].sort((a, b) => a - b);
      const sort = game.data.sorts[slot.sort].parts[part];
      return values.map((value) => ({ label: game.words.value(sort, value), choice: { picks: [{ argument, value, part }] }, isLegal: true }));
    }
    const legal = new Set(left.map((digits) => digits[argument]));
    const digits = slot.count <= MOST_BUTTONS && !game.data.sorts[slot.sort].rows && !offer.fromPile[argument] ? upTo(slot.count) : [...legal].sort((a, b) => a - b);
    return digits.map((digit) => ({ label: this.label(slot, digit), choice: { picks: [{ argument, digit }] }, isLegal: legal.has(digit) }));
  }

  label(slot, place) {
    return this.game.words.value(slot.sort, valueAt(slot, place));
  }

  // The places in the pictures that can be tapped, each with a `choice`, whether it `isLegal`, and whether it `isOn`.
  targets() {
    if (this.state.offer) return [...this.settledTargets(), ...this.targetsOf(this.state)];
    // Before a move has been named, a place leads into the only one that it fits, unless that would rule another out.
    const places = new Map();
    for (const offer of this.legal.keys()) {
      const state = this.opened(offer);
      for (const target of state.kind.slots.length ? this.targetsOf(state) : []) {
        const key = JSON.stringify([target.picture, target.mark, target.at, target.point]);
        const isWhole = state.kind.slots.length === 1 && !target.choice.toggle;
        places.set(key, [...(places.get(key) ?? []), { ...target, isWhole, choice: { ...target.choice, offer } }]);
      }
    }
    return [...places.values()].flatMap((fitting) => {
      const single = fitting.filter(({ choice }) => !choice.toggle);
      const legal = single.filter(({ isLegal }) => isLegal);
      const open = single.filter(({ choice }) => this.legal.get(choice.offer).length);
      const [only, ...others] = legal.length ? legal : (open.length ? open : single).slice(0, 1);
      return only && !others.length && !(only.isWhole && single.length < fitting.length) ? [only] : [];
    });
  }

  // What has been chosen already stays marked. These have no `choice`.
  settledTargets() {
    const { kind, left, argument } = this.state;
    const isChosen = (at) => (target) => !kind.slots[at].isSubset && target.digit === left[0][at] && (target.next === undefined || (at + 1 < argument && target.next === left[0][at + 1]));
    return upTo(argument).flatMap((at) => this.spread(this.state, at).filter(isChosen(at)).filter((target) => !target.at?.includes(null)).map((target) => ({ ...target, isOn: true })));
  }

  // An argument's targets. A table with no edge has too many to list, so there are just those of the moves that are left.
  spread({ offer, kind, left }, argument) {
    const [slot, following] = kind.slots.slice(argument);
    return offer.targets[argument].flatMap(({ gaps, around, ...target }) => {
      if (!gaps && !around) return target;
      const found = left.map((digits) => {
        const [digit, next] = digits.slice(argument);
        if (gaps) return { ...target, digit, next, at: [valueAt(slot, digit), valueAt(following, next)] };
        const [number, points] = [valueAt(slot, digit) - around[0], around[1]];
        return { ...target, digit, mark: Math.floor(number / (points || 1)), point: points && (number % points) + 1 };
      });
      return [...new Map(found.map((one) => [[one.digit, one.next].join(), one])).values()];
    });
  }

  targetsOf(state) {
    const { offer, kind, argument } = state;
    if (kind.slots[argument].isSubset) {
      return this.subsets(state).flatMap((at) =>
        offer.targets[at].map((target) => ({
          ...target,
          choice: { toggle: { argument: at, place: target.digit } },
          isLegal: this.supply(state, at)[target.digit] > 0,
          isOn: this.copiesOf(state, at, target.digit).length > 0,
        })),
      );
    }
    const sort = this.game.data.sorts[kind.slots[argument].sort];
    const part = sort.isOrdering ? this.openPart(state) : undefined;
    return this.spread(state, argument).map((target) => {
      const picks = [target.part === undefined ? { argument, digit: target.digit } : { argument, value: target.part, part }];
      if (target.next !== undefined) picks.push({ argument: argument + 1, digit: target.next });
      const isOn = target.part !== undefined && state.picks.some((pick) => pick.argument === argument && pick.value === target.part);
      return { ...target, choice: { picks }, isOn, isLegal: !isOn && this.narrowed(state, picks).length > 0 };
    });
  }
}
