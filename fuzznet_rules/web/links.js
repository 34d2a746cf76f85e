// A game as an address: its fields after the `#`, with the moves deflated. The checksum that this brings shows up damage.
const GameLink = {
  async write(fields, moves) {
    const packed = new Blob([moves.join("\n")]).stream().pipeThrough(new CompressionStream("deflate"));
    return GameLink.address(fields, new Uint8Array(await new Response(packed).arrayBuffer()));
  },

  // Compressing takes a moment, in which the page may be closed. This writes the same format with stored blocks, at once.
  writeAtOnce(fields, moves) {
    const [plain, blocks] = [new TextEncoder().encode(moves.join("\n")), [[0x78, 1]]];
    for (let at = 0; at <= plain.length; at += 65535) {
      const size = Math.min(plain.length - at, 65535);
      blocks.push(
        [size < 65535 ? 1 : 0, size & 255, size >> 8, ~size & 255, (~size >> 8) & 255],
        Array.from(plain.subarray(at, at + size)),
      );
    }
    let [low, high] = [1, 0];
    for (const byte of plain) high = (high + (low = (low + byte) % 65521)) % 65521;
    return GameLink.address(fields, [...blocks.flat(), high >> 8, high & 255, low >> 8, low & 255]);
  },

  address(fields, bytes) {
    const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    // The last field keeps the end of the moves from whatever punctuation follows the link, or is trimmed from it.
    return `#${new URLSearchParams({ ...fields, moves: text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), end: 1 })}`;
  },

  // Throws if the moves can't be read. An address that only suggests an edition has none.
  async read(hash) {
    const { moves, ...fields } = Object.fromEntries(
      new URLSearchParams(hash.slice(1).replace(/(?:[.,;:!?)\]>'"*]|%22|%3E|%E2%80%[0-9A-F]{2})+$/i, "")),
    );
    if (moves === undefined) return { fields };
    const bytes = Uint8Array.from(atob(moves.replaceAll("-", "+").replaceAll("_", "/")), (sign) => sign.charCodeAt(0));
    const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
    const chunks = [];
    for (let read = await reader.read(); !read.done; read = await reader.read()) chunks.push(read.value);
    return { fields, moves: (await new Blob(chunks).text()).split("\n").filter(Boolean) };
  },
};
