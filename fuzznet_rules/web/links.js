// A game as an address: its fields after the `#`, with the moves deflated. The checksum that this brings shows up damage.
const GameLink = {
  async write(fields, moves) {
    const packed = new Blob([moves.join("\n")]).stream().pipeThrough(new CompressionStream("deflate"));
    const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
    const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const safe = text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    return `#${new URLSearchParams({ ...fields, moves: safe })}`;
  },

  // Throws if the moves can't be read. An address that only suggests an edition has none.
  async read(hash) {
    const { moves, ...fields } = Object.fromEntries(new URLSearchParams(hash.slice(1)));
    if (moves === undefined) return { fields };
    const bytes = Uint8Array.from(atob(moves.replaceAll("-", "+").replaceAll("_", "/")), (sign) => sign.charCodeAt(0));
    const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
    const chunks = [];
    for (let read = await reader.read(); !read.done; read = await reader.read()) chunks.push(read.value);
    return { fields, moves: (await new Blob(chunks).text()).split("\n").filter(Boolean) };
  },
};
