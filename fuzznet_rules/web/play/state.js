// Puts the state that a seat sees into words, and how it has changed, as the package `view` and listing.py do.
const cardCount = (count) => `${count.toLocaleString("en")} card${count === 1 ? "" : "s"}`;
const sumOf = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const UNDONE = { "is out": "is back in", "is reversed": "goes the usual way again" };

class StateWords {
  constructor(data, words) {
    Object.assign(this, { data, words });
  }

  // The cells that a label stands for. For a pile, those are the copies of each card that lie in no order.
  run({ base, members }, at, cells) {
    const width = members.length || 1;
    return cells.slice(base + at * width, base + (at + 1) * width);
  }

  // The places of a pile's cards that lie in order, from the top down.
  onTop({ order, depth }, at, cells) {
    return depth ? cells.slice(order + at * depth, order + (at + 1) * depth).filter(Boolean).map((card) => card - 1) : [];
  }

  held(state, at, cells) {
    const copies = this.run(state, at, cells);
    for (const place of this.onTop(state, at, cells)) copies[place]++;
    return copies;
  }

  cards({ members }, copies) {
    return listed(members.flatMap((name, place) => (copies[place] > 1 ? `${name} \u00d7${copies[place]}` : copies[place] > 0 ? name : [])));
  }

  isSeen(state, at, seat) {
    return isAmong(state.seen[at] ?? state.seen, seat);
  }

  isSecretOf(state, at, seat) {
    return seat !== ONLOOKER && state.seenBy !== "all" && this.isSeen(state, at, seat);
  }

  // How the order of play differs from plain turns round the table, each as who and what.
  seating(cells) {
    const { eliminated, skipped, reversed } = this.data.seating ?? {};
    const marked = (base, what) => upTo(base ? this.data.players : 0).filter((at) => cells[base + at]).map((at) => [`seat ${at + 1}`, what]);
    return [...marked(eliminated, "is out"), ...marked(skipped, "is to miss a turn"), ...(reversed && cells[reversed] ? [["play", "is reversed"]] : [])];
  }

  // With each wanted piece of state that is blank put back as it was at `rest`, the one just gone by, if any.
  asLeft(cells, rest, seat, isWanted) {
    const left = [...cells];
    for (const state of rest ? this.data.state.filter(isWanted) : []) {
      const isOwn = (at) => Math.floor((at * this.data.players) / state.size) === seat - 1;
      const isSeen = (at) => seat === ONLOOKER || { all: true, nobody: false, owner: isOwn(at), others: !isOwn(at) }[state.seenBy];
      const isBlank = upTo(state.size).every((at) => !isSeen(at) || cells[state.base + at] === (state.initial[at] ?? 0));
      if (isBlank) left.splice(state.base, state.size, ...rest.slice(state.base, state.base + state.size));
    }
    return left;
  }

  // Each has `words`, the `cards` that moved, and `isNews` if it is worth telling beside a move's own wording.
  *changes(before, cells, rest, seat, mover) {
    const after = this.asLeft(cells, rest, seat, (state) => state.reset);
    for (const state of this.data.state) {
      for (const [at, label] of state.labels.entries()) {
        const told = state.shape === "pile" ? this.pileChanges(state, at, before, after, seat, mover) : this.valueChanges(state, at, before, after, seat);
        for (const change of told) yield { ...change, words: `${label}: ${change.words}` };
      }
    }
    const [old, now] = [this.seating(before), this.seating(after)];
    const onlyIn = (these, others) => these.filter((one) => !others.some((other) => other.join() === one.join()));
    for (const [who, what] of onlyIn(now, old)) yield { words: `${who} ${what}`, isNews: true };
    for (const [who, what] of onlyIn(old, now)) if (what in UNDONE) yield { words: `${who} ${UNDONE[what]}`, isNews: true };
    const ending = after[this.data.ending];
    if (ending && ending !== before[this.data.ending]) yield { words: `the end is triggered: ${this.data.standing.endings[ending - 1]}` };
  }

  *pileChanges(state, at, before, after, seat, mover) {
    const [was, now] = [this.held(state, at, before), this.held(state, at, after)];
    if (!this.isSeen(state, at, seat)) {
      if (sumOf(was) !== sumOf(now) && !state.hidesSize) yield { words: `${cardCount(sumOf(now))} (was ${sumOf(was)})` };
      return;
    }
    for (const [sign, how] of [[1, "added"], [-1, "removed"]]) {
      const moved = now.map((copies, place) => sign * (copies - was[place]));
      const cards = state.members.filter((_, place) => moved[place] > 0);
      const isNews = sign > 0 || (seat !== ONLOOKER && state.seenBy === "owner" && mover !== seat);
      if (cards.length) yield { words: `${this.cards(state, moved)} ${how}`, isNews, cards, isGain: sign > 0 };
    }
  }

  *valueChanges(state, at, before, after, seat) {
    const [was, now] = [this.run(state, at, before), this.run(state, at, after)];
    if (!this.isSeen(state, at, seat) || now.every((value, place) => value === was[place])) return;
    const [{ family }, isNews] = [this.data.sorts[state.values.sort], this.isSecretOf(state, at, seat)];
    const named = (value) => this.words.value(state.values.sort, value);
    if (!state.members.length) {
      const obvious = family === "flag" || (was[0] === 0 && family !== "number");
      return yield { words: `${named(now[0])}${obvious ? "" : ` (was ${named(was[0])})`}`, isNews };
    }
    for (const value of [...new Set(now)].sort((a, b) => b - a)) {
      const moved = state.members.filter((_, place) => now[place] === value && was[place] !== value);
      if (moved.length) yield { words: `${listed(moved)} ${state.shape === "deck" ? named(value) : value ? "added" : "removed"}`, isNews };
    }
  }

  // What a label holds, or nothing if that goes without saying or can't be seen.
  holding(state, at, cells, seat) {
    const [run, isSeen] = [this.run(state, at, cells), this.isSeen(state, at, seat)];
    if (state.shape === "pile") {
      const top = this.onTop(state, at, cells).map((place) => state.members[place]);
      const size = sumOf(run) + top.length;
      if (!isSeen) return size && !state.hidesSize ? cardCount(size) : "";
      return [top.length && `on top, ${top.join(", then ")}`, sumOf(run) && this.cards(state, run)].filter(Boolean).join("; ");
    }
    if (!isSeen) return "";
    const lying = (value) => state.members.filter((_, place) => run[place] === value);
    const named = (value) => this.words.value(state.values.sort, value);
    if (state.shape === "deck") {
      const rest = [3, 4].filter((pile) => lying(pile).length).map((pile) => `; ${listed(lying(pile))} ${named(pile)}`);
      return `${listed(lying(2))} face up; ${lying(1).length} to draw${rest.join("")}`;
    }
    if (state.members.length) return lying(1).length ? listed(lying(1)) : "";
    return (state.isLong ? run[0] !== (state.initial[at] ?? 0) : run[0] || this.data.sorts[state.values.sort].family === "number") ? named(run[0]) : "";
  }

  // Each pile of those tiles that the seat sees, if it has a few: its label, and the names of its tiles.
  *tilesInHand({ piles, few }, cells, seat) {
    for (const state of this.data.state.filter(({ base }) => piles.includes(base))) {
      for (const [at, label] of state.labels.entries()) {
        const names = state.members.filter((_, place) => this.held(state, at, cells)[place]);
        if (this.isSeen(state, at, seat) && names.length && names.length <= few) yield [label, names];
      }
    }
  }

  // What no picture draws for the seat, each with whether it is a secret that the seat is in on.
  *listing(cells, seat) {
    for (const state of this.data.state) {
      for (const [at, label] of state.labels.entries()) {
        const words = isAmong(state.listed[at] ?? state.listed, seat) && this.holding(state, at, cells, seat);
        if (words) yield [`${label}: ${words}`, this.isSecretOf(state, at, seat)];
      }
    }
    for (const one of this.seating(cells)) yield [one.join(" "), false];
  }
}
