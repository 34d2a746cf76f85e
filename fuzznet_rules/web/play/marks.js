// Draws a picture's marks as SVG, as drawing.py does.
const escaped = (text) => String(text).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
const seatClass = (seat) => (seat ? `seat-${((seat - 1) % 6) + 1}` : "no-seat");
const PIPS = { 1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568" };

class Spot {
  constructor(x, y, width, height) {
    Object.assign(this, { x, y, width, height });
  }

  but(changes) {
    return Object.assign(new Spot(), this, changes);
  }

  box(css, corner = 99, grow = 0) {
    const [width, height] = [this.width + 2 * grow, this.height + 2 * grow];
    return `<rect class="${css}" x="${this.x - width / 2}" y="${this.y - height / 2}" width="${width}" height="${height}" rx="${Math.min(corner, height / 2)}"/>`;
  }

  hexagon(css, grow = 0) {
    const half = this.width / 2 + grow;
    const corners = [[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]];
    return `<polygon class="${css}" points="${corners.map(([across, down]) => `${this.x + across * half},${this.y + (down * half) / Math.sqrt(3)}`).join(" ")}"/>`;
  }

  text(words, css = "words") {
    return words ? `<text class="${css}" x="${this.x}" y="${this.y}">${escaped(words)}</text>` : "";
  }
}

// On a table with no edge, a place is a column, a row, and a point round the tile there or 0.
function spotOf({ spots, table }, at) {
  if (!table) return spots[at];
  const [column, row, point, , turn] = at.split(",").map(Number);
  const { box: [x, y, ...size], words } = spots[point];
  return { box: [column * table.side + x, y - row * table.side, ...size], words: ` at ${column}, ${row}${words}${table.turns[turn] ?? ""}` };
}

function tileSvg({ table: { side, faces } }, { at, label }, stressed) {
  const [column, row, , tile, turn] = at.split(",").map(Number);
  const name = faces[tile].includes('"part"') ? "" : new Spot(0, 0).text(label, "small");
  const where = new Spot(-side / 2 + 3, -side / 2 + 7).text(`${column}, ${row}`, "where");
  const halo = stressed ? new Spot(0, 0, side, side).box("halo", 0, -2) : "";
  return `<g class="tile" transform="translate(${column * side} ${-row * side})"><g transform="rotate(${90 * turn})">${faces[tile]}</g>${name}${where}${halo}</g>`;
}

function pileSvg({ table: { side, faces, named } }, label, names) {
  const box = `${-side / 2 - 1} ${-side / 2 - 1} ${side + 2} ${side + 2}`;
  const tiles = names.map((name) => `<svg class="picture" viewBox="${box}" aria-hidden="true">${faces[named[name]]}</svg>${escaped(name)}`);
  return `<li>${escaped(capital(label))}: ${tiles.join(" ")}</li>`;
}

// The marks that a seat sees, each with its `number` among the picture's. Those on one place make room for each other.
function placedMarks(picture, values, words, seat = ONLOOKER) {
  const found = new Map();
  picture.marks.forEach((mark, number) => {
    const at = mark.at.map((blank) => filled(blank, values)).join();
    if (!filled(mark.shown, values) || !spotOf(picture, at) || !isAmong(filled(mark.seen, values), seat)) return;
    const placed = { ...mark, at, numbers: [], label: words.text(mark.label, values), owner: filled(mark.owner, values) };
    const key = JSON.stringify([placed.shape, at, placed.label, placed.owner, placed.meaning]);
    if (!found.has(key)) found.set(key, placed);
    found.get(key).numbers.push(number);
  });
  const marks = [...found.values()];
  for (const mark of marks) {
    const here = marks.filter((other) => other.isSolid && other.at === mark.at);
    mark.share = mark.isSolid && here.length > 1 ? [here.indexOf(mark), here.length] : [0, mark.shape === "text" ? here.length : 0];
    mark.whose = picture.isShared && mark.owner && mark.owner !== picture.seat ? String(mark.owner) : "";
    const isCard = mark.shape === "square" && mark.label && mark.at.includes(",");
    mark.identity = JSON.stringify([mark.shape, picture.slides && mark.shape === "square" ? "" : isCard ? mark.at.split(",")[1] : mark.at, mark.label, mark.owner]);
  }
  return marks;
}

function markWords(picture, mark) {
  const owner = mark.whose ? ` of seat ${mark.whose}` : "";
  return `${capital(mark.meaning || mark.shape)}${owner}${spotOf(picture, mark.at).words}${mark.label && ": "}${mark.label}.`;
}

function markSvg(picture, mark, stressed) {
  if (mark.shape === "tile") return tileSvg(picture, mark, stressed);
  const { box, name = "", path, isSmall } = spotOf(picture, mark.at);
  const spot = new Spot(...box);
  if (picture.isHexagonal && !isSmall && mark.shape === "highlight") {
    return `<g class="highlight ${seatClass(mark.owner)}">${stressed ? spot.hexagon("halo", 5) : ""}${spot.hexagon("body", 2)}${spot.text(mark.label)}</g>`;
  }
  const under = path ? `<path class="under-wire" d="${path}"/><path class="over-wire" d="${path}"/>` : "";
  const drawn = path && mark.shape === "highlight" ? spot.text(mark.label, "small") : shapeSvg(mark, spot, name, stressed);
  return `<g class="${mark.shape} ${seatClass(mark.owner)}">${under}${drawn}</g>`;
}

function shapeSvg({ shape, label, whose, share: [place, sharing] }, spot, name, stressed) {
  let [words, style, corner, body] = [label, "words", 99, ""];
  const letters = () => [...words].length;
  const above = spot.but({ y: spot.y - spot.height / 2 - 8 });
  const lowCorner = new Spot(spot.x + spot.width / 2 - 3, spot.y + spot.height / 2 - 3, 16, 16);
  let extra = whose ? lowCorner.box("tab") + lowCorner.text(whose, "on-tab") : "";
  if (shape === "badge") {
    spot = new Spot(spot.x + (spot.width / 2 - 2 - 3.5 * Math.max(letters() - 2, 0)) * (name ? -1 : 1), spot.y - spot.height / 2 + 3, letters() * 7 + 13, 20);
    [body, words] = [spot.box("body") + spot.text(words, "small"), ""];
  } else if (shape === "cross") {
    const reach = spot.height * 0.3;
    const path = `M${spot.x - reach} ${spot.y - reach}l${2 * reach} ${2 * reach}m0 ${-2 * reach}l${-2 * reach} ${2 * reach}`;
    body = `<path class="backing" d="${path}"/><path class="body" d="${path}"/>`;
    [extra, words] = [extra + above.text(words, "axis"), ""];
  } else if (shape === "ring") {
    body = spot.box("backing", 99, name ? 2 : -3) + spot.box("body", 99, name ? 2 : -3);
  } else if (shape === "highlight") {
    [words, body] = [words || name, spot.box("body", name ? 99 : 6)];
  } else if (shape === "text" && !name) {
    if (sharing) {
      [spot, style] = [new Spot(spot.x - spot.width / 2 + 3, spot.y - spot.height / 2 + 3, 14, 14), "on-tab"];
      body = spot.but({ width: letters() * 6 + 8 }).box("tab");
    }
  } else {
    if (!words) [words, extra] = [whose || name, ""];
    if (name && words !== name) extra += above.text(name, "axis tiny");
    if (sharing > 1 && shape !== "text") {
      const side = Math.ceil(Math.sqrt(sharing));
      const [width, height] = [spot.width / side, spot.height / side];
      const x = spot.x + ((place % side) - (side - 1) / 2) * width;
      const y = spot.y + (Math.floor(place / side) - (Math.ceil(sharing / side) - 1) / 2) * height;
      [spot, style] = [new Spot(x, y, width, height), "small"];
    }
    if (shape === "disc" && letters() * 8 < spot.height && !name) spot = spot.but({ width: spot.height });
    corner = shape === "disc" || name ? 99 : 6;
    if (shape === "die") [spot, corner] = [spot.but({ width: spot.height }), 6];
    body = spot.box("body", shape === "square" ? 6 : corner);
    if (shape === "die" && Object.hasOwn(PIPS, words)) {
      const [step, size] = [spot.height * 0.26, spot.height * 0.19];
      for (const at of PIPS[words]) body += new Spot(spot.x + ((at % 3) - 1) * step, spot.y + (Math.floor(at / 3) - 1) * step, size, size).box("pip");
      words = "";
    }
  }
  return (stressed ? spot.box("halo", corner, 4.5) : "") + body + spot.text(words, style) + extra;
}
