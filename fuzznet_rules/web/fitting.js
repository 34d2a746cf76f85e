// Makes the picture of a table with no edge as large as the tiles on it, with room for a tile all round.
function fitToTiles(svg) {
  const tiles = [...svg.querySelectorAll(".tile")].map((tile) => tile.transform.baseVal[0].matrix);
  const side = Number(svg.dataset.tile);
  if (!side) return;
  const [xs, ys] = ["e", "f"].map((way) => [0, ...tiles.map((tile) => tile[way])]);
  const [x, y] = [Math.min(...xs) - 1.5 * side, Math.min(...ys) - 1.5 * side];
  const [width, height] = [Math.max(...xs) + 1.5 * side - x, Math.max(...ys) + 1.5 * side - y];
  for (const [name, value] of Object.entries({ viewBox: `${x} ${y} ${width} ${height}`, width, height })) svg.setAttribute(name, value);
  for (const [name, value] of Object.entries({ x, y, width, height })) svg.querySelector(".paper").setAttribute(name, value);
}
