// Moves as numbers, and their notation, as in ir/moves.py.
const valueAt = (domain, place) => domain.values?.[place] ?? domain.low + place;
const placeOf = (domain, value) =>
  domain.values
    ? domain.values.indexOf(value)
    : value - domain.low < domain.count
      ? Math.max(value - domain.low, -1)
      : -1;

// A subset is a bit mask, or if its slot has `picks`, a number among all such.
const worthsBySlot = new WeakMap();
function worths(slot) {
  if (!worthsBySlot.has(slot)) {
    const rows = [upTo(slot.count + 2)];
    for (let sum = 0; rows.length < slot.picks; sum = 0) rows.unshift(rows[0].map((worth) => (sum += worth)));
    worthsBySlot.set(slot, rows);
  }
  return worthsBySlot.get(slot);
}

const radix = (slot) => (slot.picks ? worths(slot)[0].at(-1) : slot.isSubset ? 2 ** slot.count : slot.count);

function placesIn(slot, digit) {
  if (!slot.picks) return slot.isSubset ? upTo(slot.count).filter((at) => (digit >> at) & 1) : [digit];
  const places = [];
  for (const row of worths(slot)) {
    const pick = row.findLastIndex((worth) => worth <= digit);
    digit -= row[pick];
    if (pick) places.unshift(pick - 1);
  }
  return places;
}

// Of a subset. It is NaN if there are too many members.
function digitOf(slot, places) {
  if (!slot.picks) return places.reduce((mask, place) => mask + 2 ** place, 0);
  return places.toSorted((a, b) => b - a).reduce((digit, place, at) => digit + worths(slot)[at]?.[place + 1], 0);
}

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

class Notation {
  constructor(sorts) {
    this.sorts = sorts;
  }

  value(sort, value, how = "words") {
    return this.sorts[sort][how]?.[value] ?? String(value);
  }

  argument(slot, digit, how) {
    return placesIn(slot, digit).map((place) => this.value(slot.sort, valueAt(slot, place), how));
  }

  write(kind, move) {
    const written = digitsOf(kind, move).map((digit, at) => {
      const members = this.argument(kind.slots[at], digit, "notation").join(",");
      return kind.slots[at].isSubset ? `{${members}}` : members;
    });
    return [kind.name, ...written].join(" ");
  }

  // The number of a move of this kind that is written just as `write` writes it, or else undefined.
  read(kind, text) {
    const words = text.match(/\{[^{}]*\}|[^\s{}]+/g)?.slice(1) ?? [];
    const place = (slot, written) =>
      upTo(slot.count).find((at) => this.value(slot.sort, valueAt(slot, at), "notation") === written);
    const digits = kind.slots.map((slot) => {
      if (!slot.isSubset)
        return place(slot, words.splice(0, this.argument(slot, 0, "notation")[0].split(" ").length).join(" "));
      const members = (words.shift() ?? "").slice(1, -1).split(",").filter(Boolean);
      return digitOf(
        slot,
        members.map((member) => place(slot, member)),
      );
    });
    const move = moveOf(kind, digits);
    return move >= kind.base && move < kind.base + kind.count && this.write(kind, move) === text ? move : undefined;
  }
}
