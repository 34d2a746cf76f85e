// One game: its moves so far, and what the compiled rules say of where it stands. It never touches the page.
class Game {
  // `example` names a given position to start from.
  static async open(data, example) {
    const game = new Game(data, await Machine.open(data.machine));
    const given = example ? data.starts[example] : null;
    if (given) game.machine.cells = given;
    game.steps = [game.arrive(() => (given ? [] : game.machine.step("start")), { seat: 0, text: "" })];
    return game;
  }

  constructor(data, machine) {
    Object.assign(this, { data, machine, words: new Words(data) });
  }

  // The start is step 0. A step after which the rules faulted has the position from before it.
  get now() {
    return this.steps.at(-1);
  }

  get moves() {
    return this.steps.slice(1).map((step) => step.text);
  }

  get isOver() {
    return !this.legal.length && !this.now.fault;
  }

  get offers() {
    return this.legal.length ? this.data.pauses[this.now.cells[0]].map((number) => this.data.offers[number]) : [];
  }

  offerOf(move) {
    return this.offers.find(({ kind }) => move >= this.data.kinds[kind].base && move < this.data.kinds[kind].base + this.data.kinds[kind].count);
  }

  arrive(run, step, plain = "") {
    const { machine, data } = this;
    const before = this.steps?.at(-1).cells;
    try {
      this.legal = run();
      const rested = !this.legal.length;
      if (rested && !machine.cells[data.over]) this.legal = machine.step("resume");
      const cells = machine.cells;
      const said = this.words.said(cells);
      const words = [said.some((one) => one.isMove) ? "" : plain, ...said.map((one) => one.words)].filter(Boolean).join(" ");
      const changes = before ? [...this.words.changes(before, cells, rested)] : [];
      return { ...step, cells, rested, words, changes, isWorded: said.length > 0, actor: this.legal.length ? machine.actor() : null };
    } catch (problem) {
      if (!problem.isFault) throw problem;
      this.legal = [];
      machine.cells = before ?? machine.cells;
      return { ...step, cells: machine.cells, words: plain, changes: [], actor: null, fault: problem.message };
    }
  }

  // `move` must be legal.
  play(move) {
    const [offer, seat] = [this.offerOf(move), this.now.actor];
    const step = { seat, text: this.words.notation(this.data.kinds[offer.kind], move) };
    if (this.data.log) this.machine.cells = this.now.cells.with(this.data.log.length, 0);
    this.steps.push(this.arrive(() => this.machine.step("play", move), step, this.words.plainMove(offer, move, seat)));
  }

  // The legal move that is written so, if there is one.
  read(text) {
    const moves = this.offers.map(({ kind }) => this.words.read(this.data.kinds[kind], text));
    return moves.find((move) => move !== undefined && this.legal.includes(move));
  }

  backTo(moves) {
    this.steps.length = moves + 1;
    this.machine.cells = this.now.cells;
    this.legal = this.now.fault ? [] : this.machine.step("moves");
  }

  // Of several moves that aren't legal, why the one that comes nearest is not.
  refusal(moves) {
    let [nearest, furthest] = [moves[0], 0];
    for (const move of moves) {
      const number = this.machine.refusal(move);
      if (number > furthest) [nearest, furthest] = [move, number];
    }
    const { text, rule } = this.data.refusals[this.machine.refusal(nearest) - 1];
    return { words: this.words.text(text, this.machine.values()), rule };
  }

  standing() {
    const { lines, outcomes, endings, survey } = this.data.standing;
    const values = this.machine.survey(survey);
    const points = lines.map((line) => line.points.map((blank) => filled(blank, values)));
    const totals = upTo(this.data.players).map((seat) => points.reduce((sum, line) => sum + line[seat], 0));
    const outcome = this.isOver && outcomes.find(([applies]) => filled(applies, values))[1];
    return { points, totals, ending: endings[this.now.cells[this.data.ending] - 1], result: outcome && this.words.text(outcome, values) };
  }

  // For each picture, the values of its blanks. Dice that a turn has just reset are left as they fell.
  pictured({ cells, rested } = this.now) {
    const drawn = [...cells];
    for (const [base, kept, size] of rested ? this.data.dice : []) drawn.splice(base, size, ...cells.slice(kept, kept + size));
    this.machine.cells = drawn;
    const values = this.data.pictures.map((picture) => this.machine.survey(picture.survey));
    this.machine.cells = this.now.cells;
    return values;
  }
}
