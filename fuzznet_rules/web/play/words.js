// Puts values and moves into words, as the package `view` does. It knows no rule: all comes from the tables.
const capital = (text) => (/^[\p{L}\p{N}_]\p{L}*?[A-Z]/u.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));
const listed = (items) => (items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : (items[0] ?? "nothing"));
const sentence = (text) => capital(text.trim()).replace(/([\p{L}\p{N}\p{S})_*%])$/u, "$1.");
const filled = (blank, values) => (Array.isArray(blank) ? values[blank[0]] : blank);
const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const valueAt = (domain, place) => domain.values?.[place] ?? domain.low + place;
const ONLOOKER = 0;
const [VEIL_ARGUMENTS, VEIL_ALL] = [1, 2];
// `seats` has a bit for each seat and one for an onlooker. Without it, all are meant.
const isAmong = (seats, seat) => seats === undefined || Math.floor(seats / 2 ** seat) % 2 === 1;

// A subset is a bit mask, or if its slot has `picks`, a number among all such. ir/moves.py has the numbering.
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

  // With `open`, only the arguments at those places are written.
  notation(kind, move, open) {
    const written = digitsOf(kind, move).map((digit, at) => {
      if (open && !open.includes(at)) return "?";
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
      return digitOf(slot, members.map((member) => place(slot, member)));
    });
    const move = moveOf(kind, digits);
    return move >= kind.base && move < kind.base + kind.count && this.notation(kind, move) === text ? move : undefined;
  }

  // With `?` for what is kept from a seat.
  veiledNotation(offer, move, veil) {
    return veil === VEIL_ALL ? "?" : this.notation(this.data.kinds[offer.kind], move, veil ? offer.open : null);
  }

  plainMove(offer, move, seat, veil) {
    if (veil === VEIL_ALL) return seat ? `Seat ${seat} chooses in secret.` : "Chance decides in secret.";
    const kind = this.data.kinds[offer.kind];
    const given = digitsOf(kind, move).map((digit, at) => [offer.names[at], this.argument(kind.slots[at], digit)]);
    if (offer.isDraw) return `Drawn from the ${given[0][1]}: ${veil ? "a card" : given[1][1]}.`;
    const seen = given.filter(([, values], at) => values.length && (!veil || offer.open.includes(at)));
    const details = seen.map(([name, values]) => `${name} ${listed(values)}`).join("; ");
    const rest = details ? `: ${details}${veil ? "; the rest in secret" : ""}` : veil && given.length ? ", in secret" : "";
    return `${seat ? `Seat ${seat} chooses to` : "By chance,"} ${kind.words}${rest}.`;
  }

  // What the log holds for a seat, each with whether it is a move's own wording.
  said(cells, seat) {
    const { log, sayings } = this.data;
    const entries = log ? cells.slice(log.entries, log.entries + cells[log.length]) : [];
    const found = [];
    while (entries.length) {
      const { text, count, isMove, heard } = sayings[entries.shift()];
      const values = entries.splice(0, count);
      if (isAmong(filled(heard, values), seat)) found.push({ words: sentence(this.text(text, values)), isMove });
    }
    return found;
  }
}
