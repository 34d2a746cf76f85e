// Puts values, moves and state into words, as the package `view` does. It knows no rule: all comes from the tables.
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const listed = (items) => (items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : (items[0] ?? "nothing"));
const sentence = (text) => capital(text.trim()).replace(/([\p{L}\p{N})])$/u, "$1.");
const filled = (blank, values) => (Array.isArray(blank) ? values[blank[0]] : blank);
const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const valueAt = (domain, place) => domain.values?.[place] ?? domain.low + place;
const radix = (slot) => (slot.isSubset ? 2 ** slot.count : slot.count);
const placesIn = (slot, digit) => (slot.isSubset ? upTo(slot.count).filter((at) => (digit >> at) & 1) : [digit]);

function digitsOf(kind, move) {
  let left = move - kind.base;
  const digits = kind.slots.toReversed().map((slot) => {
    const digit = left % radix(slot);
    left = (left - digit) / radix(slot);
    return digit;
  });
  return digits.reverse();
}

const moveOf = (kind, digits) => kind.base + digits.reduce((sum, digit, at) => sum * radix(kind.slots[at]) + digit, 0);

class Words {
  constructor(data) {
    this.data = data;
  }

  value(sort, value, how = "words") {
    return this.data.sorts[sort][how]?.[value] ?? String(value);
  }

  text(parts, values) {
    const shown = ({ sort, items }) => items.filter(([present]) => filled(present, values)).map(([, item]) => this.value(sort, filled(item, values)));
    return parts.map((part) => (typeof part === "string" ? part : listed(shown(part)))).join("");
  }

  argument(slot, digit, how) {
    return placesIn(slot, digit).map((place) => this.value(slot.sort, valueAt(slot, place), how));
  }

  notation(kind, move) {
    const written = digitsOf(kind, move).map((digit, at) => {
      const members = this.argument(kind.slots[at], digit, "notation").join(",");
      return kind.slots[at].isSubset ? `{${members}}` : members;
    });
    return [kind.name, ...written].join(" ");
  }

  // The number of a move of this kind that is written just as `notation` writes it, or else undefined.
  read(kind, text) {
    const words = text.match(/\{[^{}]*\}|[^\s{}]+/g)?.slice(1) ?? [];
    const place = (slot, written) => upTo(slot.count).find((at) => this.value(slot.sort, valueAt(slot, at), "notation") === written);
    const digits = kind.slots.map((slot) => {
      if (!slot.isSubset) return place(slot, words.splice(0, this.argument(slot, 0, "notation")[0].split(" ").length).join(" "));
      const members = (words.shift() ?? "").slice(1, -1).split(",").filter(Boolean);
      return members.reduce((mask, member) => mask + 2 ** place(slot, member), 0);
    });
    const move = moveOf(kind, digits);
    return move >= kind.base && move < kind.base + kind.count && this.notation(kind, move) === text ? move : undefined;
  }

  plainMove(offer, move, seat) {
    const kind = this.data.kinds[offer.kind];
    const given = digitsOf(kind, move).map((digit, at) => [offer.names[at], this.argument(kind.slots[at], digit)]);
    if (offer.isDraw) return `Drawn from the ${given[0][1]}: ${given[1][1]}.`;
    const details = given.filter(([, values]) => values.length).map(([name, values]) => `${name} ${listed(values)}`);
    return `${seat ? `Seat ${seat} chooses to` : "By chance,"} ${kind.words}${details.length ? ": " : ""}${details.join("; ")}.`;
  }

  // What the log holds, each with whether it is a move's own wording.
  said(cells) {
    const { log, sayings } = this.data;
    const entries = log ? cells.slice(log.entries, log.entries + cells[log.length]) : [];
    const found = [];
    while (entries.length) {
      const { text, count, isMove } = sayings[entries.shift()];
      found.push({ words: sentence(this.text(text, entries.splice(0, count))), isMove });
    }
    return found;
  }

  // Each label of a piece of state, with its cells.
  runs({ base, labels, members }, cells) {
    const width = members.length || 1;
    return labels.map((label, at) => [label, cells.slice(base + at * width, base + (at + 1) * width)]);
  }

  *changes(before, after, rested) {
    const resets = rested ? ["turn", ...(after[this.data.toMove] === 1 ? ["round"] : [])] : [];
    for (const state of this.data.state) {
      if (resets.includes(state.reset) && state.initial.every((value, at) => after[state.base + at] === value)) continue;
      const [earlier, { sort }] = [this.runs(state, before), state.values];
      for (const [at, [label, now]] of this.runs(state, after).entries()) {
        const was = earlier[at][1];
        if (now.every((value, place) => value === was[place])) continue;
        const { family } = this.data.sorts[sort];
        if (!state.members.length) {
          const obvious = family === "flag" || (was[0] === 0 && family !== "number");
          yield `${label}: ${this.value(sort, now[0])}${obvious ? "" : ` (was ${this.value(sort, was[0])})`}`;
          continue;
        }
        for (const value of [...new Set(now)].sort((a, b) => b - a)) {
          const moved = state.members.filter((_, place) => now[place] === value && was[place] !== value);
          const how = state.shape === "deck" ? this.value(sort, value) : value ? "added" : "removed";
          if (moved.length) yield `${label}: ${listed(moved)} ${how}`;
        }
      }
    }
    const ending = after[this.data.ending];
    if (ending && ending !== before[this.data.ending]) yield `the end is triggered: ${this.data.standing.endings[ending - 1]}`;
  }

  *lines(state, cells) {
    const isShort = state.labels.length <= this.data.fewValues;
    for (const [at, [label, run]] of this.runs(state, cells).entries()) {
      const lying = (value) => state.members.filter((_, place) => run[place] === value);
      if (state.shape === "deck") {
        const rest = [3, 4].filter((pile) => lying(pile).length).map((pile) => `; ${listed(lying(pile))} ${this.value(state.values.sort, pile)}`);
        yield `${label}: ${listed(lying(2))} face up; ${lying(1).length} to draw${rest.join("")}`;
      } else if (state.members.length) {
        if (lying(1).length) yield `${label}: ${listed(lying(1))}`;
      } else if (isShort ? run[0] || this.data.sorts[state.values.sort].family === "number" : run[0] !== state.initial[at]) {
        yield `${label}: ${this.value(state.values.sort, run[0])}`;
      }
    }
  }
}
