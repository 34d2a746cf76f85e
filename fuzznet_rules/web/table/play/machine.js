// Runs the compiled rules. backends/llvm/wasm.py describes the module and its memory. This class also runs in the bots'
// worker, so it uses nothing from outside itself.
class Machine {
  static async open(image) {
    const memory = new WebAssembly.Memory({ initial: Math.ceil(image.size / 65536) });
    const module = await WebAssembly.compile(Uint8Array.from(atob(image.code), (sign) => sign.charCodeAt(0)));
    const env = {
      __linear_memory: memory,
      __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, image.stack),
      __indirect_function_table: new WebAssembly.Table({ initial: image.functions + 1, element: "anyfunc" }),
    };
    return new Machine(image, memory, (await WebAssembly.instantiate(module, { env })).exports);
  }

  constructor(image, memory, exports) {
    Object.assign(this, { image, exports, at: image.places, words: new BigInt64Array(memory.buffer) });
    const Cells = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array }[image.cellBytes];
    this.position = new Cells(memory.buffer, this.at.arena, image.cells);
    for (const [address, word, count] of image.words) this.words.fill(BigInt(word), address / 8, address / 8 + count);
    exports.link(this.at.backend);
  }

  put(address, number) {
    this.words[address / 8] = BigInt(number);
  }

  get(address, count) {
    return Array.from(this.words.subarray(address / 8, address / 8 + count), Number);
  }

  get cells() {
    return Array.from(this.position, Number);
  }

  set cells(cells) {
    this.position.set(this.image.cellBytes === 8 ? cells.map(BigInt) : cells);
  }

  // Throws if the rules have faulted.
  checked(result) {
    const [[site], [value]] = [this.get(this.at.site, 1), this.get(this.at.value, 1)];
    this.put(this.at.site, 0);
    if (site)
      throw Object.assign(new Error(this.image.faults[this.image.sites[site - 1]].replace("{value}", value)), {
        isFault: true,
      });
    return Number(result);
  }

  // `start`, `resume`, `play` or `moves`. It returns the legal moves, of which there are none at a rest.
  step(how, move = 0) {
    const count = this.checked(this.exports[how](this.at.backend, this.at.arena, this.at.moves, BigInt(move)));
    return this.get(this.at.moves, count);
  }

  actor() {
    return this.checked(this.exports.actor(this.at.backend, this.at.arena));
  }

  survey(number) {
    const count = this.exports.survey(this.at.backend, this.at.arena, this.at.values, BigInt(number));
    return this.get(this.at.values, this.checked(count));
  }

  // 0 for a legal move. Otherwise the number of the reason, whose values `values` then gives.
  refusal(move) {
    return this.checked(this.exports.refusal(this.at.backend, this.at.arena, BigInt(move), this.at.values));
  }

  values() {
    return this.get(this.at.values, this.image.mostValues);
  }

  // The move of a bot or of chance: `asked` has its simulations and strategy, the seed, and the number of the move.
  // Where there are secrets, a bot goes by what it has seen of the `trail`: the moves from set-up, if it began there.
  think({ trail, ...asked }) {
    this.put(this.at.record, this.at.backend);
    if (this.image.mostMoves) {
      this.put(this.at.length, trail?.length ?? -1);
      this.words.set((trail ?? []).slice(0, this.image.mostMoves).map(BigInt), this.at.trail / 8);
    }
    for (const [name, number] of Object.entries(asked)) this.put(this.at[name], number);
    this.checked(this.exports.entry(this.at.record));
    return this.get(this.at.record, 1)[0];
  }
}

// A machine in a worker, so that the page stays alive while it thinks. A page in a folder can start one only from a blob.
class Thinker {
  constructor(image) {
    this.image = image;
  }

  think(cells, asked) {
    const source = `${Machine}
      let machine;
      onmessage = async ({ data: { image, cells, asked } }) => {
        try {
          machine ??= await Machine.open(image);
          machine.cells = cells;
          postMessage({ move: machine.think(asked) });
        } catch ({ message, isFault }) {
          postMessage({ message, isFault });
        }
      };`;
    const image = this.worker ? null : this.image;
    this.worker ??= new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    this.busy = true;
    this.worker.postMessage({ image, cells, asked });
    return new Promise((resolve, reject) => {
      this.worker.onerror = ({ message }) => reject(new Error(message ?? "the bots can't start"));
      this.worker.onmessage = ({ data }) => {
        this.busy = false;
        "move" in data ? resolve(data.move) : reject(Object.assign(new Error(), data));
      };
    });
  }

  // What it was thinking about never comes back.
  interrupt() {
    if (this.busy) this.close();
  }

  close() {
    this.worker?.terminate();
    [this.worker, this.busy] = [null, false];
  }
}
