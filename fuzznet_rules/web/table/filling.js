// Fills in stencils. view/stencils.py has the forms, and everything that the page says of a game comes through them.
const ONLOOKER = 0;
const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const capital = (text) =>
  /^[\p{L}\p{N}_]\p{L}*?[A-Z]/u.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
const listed = (items, joiner = "and") =>
  items.length > 1 ? `${items.slice(0, -1).join(", ")} ${joiner} ${items.at(-1)}` : (items[0] ?? "nothing");
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sentence = (text) => capital(text.trim()).replace(/([\p{L}\p{N}\p{S})_*%])$/u, "$1.");

// The seat that is `you`, if any, is spoken to.
function filled(stencil, { tables, cells = [], values = [], seat = ONLOOKER, you = ONLOOKER }) {
  let [place, held] = [0, 0];

  function gathered(parts, first, found = []) {
    for (let at = first; at < parts.length; at++) {
      const one = fill(parts[at]);
      if (Array.isArray(one)) for (const item of one) found.push(item);
      else if (one !== null) found.push(one);
    }
    return found;
  }

  const forms = {
    cell: (form) => cells[form[1]],
    value: (form) => values[form[1]],
    if(form) {
      const test = fill(form[1]);
      return fill(test && test.length !== 0 ? form[2] : form[3]);
    },
    is: (form) => fill(form[1]) === fill(form[2]),
    among: (form) => Math.floor(fill(form[1]) / 2 ** seat) % 2 === 1,
    entry(form) {
      const [table, key] = [tables[form[1]], fill(form[2])];
      return Object.hasOwn(table, key) ? table[key] : null;
    },
    join: (form) => gathered(form, 2).join(form[1]),
    all: (form) => gathered(form, 1),
    each(form) {
      const found = [];
      for (place = 0; place < form[2]; place++) if ((held = cells[form[1] + place])) gathered(form, 3, found);
      return found;
    },
    place: () => place,
    held: () => held,
    you: () => you || -1,
    sum: (form) => gathered(form, 1).reduce((sum, one) => sum + one, 0),
    listed: (form) => listed(gathered(form, 1)),
    counted: (form) => counted(fill(form[1]), form[2]),
    sentence: (form) => sentence(fill(form[1])),
  };

  function fill(one) {
    if (one === null || typeof one !== "object") return one;
    if (Array.isArray(one)) return forms[one[0]](one);
    const record = {};
    for (const key in one) record[key] = fill(one[key]);
    return record;
  }

  return fill(stencil);
}
