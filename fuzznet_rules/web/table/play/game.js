// One game: its moves so far, and what the compiled rules say of where it stands. It never touches the page.
// A step holds every secret. What a seat may be shown of it comes from `seen`, `told` and `story`.
const [VEIL_ARGUMENTS, VEIL_ALL] = [1, 2];

class Game extends Story {
  // `example` names a given position to start from.
  static async open(data, example) {
    const game = new Game(data, await Machine.open(data.machine));
    const given = example ? data.starts[example] : null;
    if (given) game.machine.cells = given;
    game.isFromSetUp = !given;
    game.steps = [game.arrive(() => (given ? [] : game.machine.step("start")), { seat: 0, whose: 0, text: "" })];
    return game;
  }

  constructor(data, machine) {
    super(data);
    this.machine = machine;
  }

  get moves() {
    return this.steps.slice(1).map((step) => step.text);
  }

  // What a bot is told of the game so far.
  get trail() {
    return this.hasSecrets && this.isFromSetUp ? this.steps.slice(1).map((step) => step.move) : null;
  }

  get hasSecrets() {
    return this.data.veil !== null;
  }

  get isOver() {
    return !this.legal.length && !this.now.fault;
  }

  // Where a secret may decide which choice this is, what it could have offered isn't told.
  get offers() {
    const written = this.legal.length
      ? this.data.pauses[this.now.cells[0]].map((number) => this.data.offers[number])
      : [];
    return written.filter(
      (offer) => !this.data.kinds[offer.kind].isBlind || this.legal.some((move) => this.isOf(offer, move)),
    );
  }

  offerOf(move) {
    return this.data.offers[
      this.data.pauses[this.now.cells[0]].find((number) => this.isOf(this.data.offers[number], move))
    ];
  }

  arrive(run, step) {
    const { machine, data } = this;
    const before = this.steps?.at(-1).cells;
    try {
      this.legal = run();
      const rest = this.legal.length ? null : machine.cells;
      if (rest && !rest[data.over]) this.legal = machine.step("resume");
      return {
        ...step,
        cells: machine.cells,
        rest,
        known: new Map(),
        actor: this.legal.length ? machine.actor() : null,
      };
    } catch (problem) {
      if (!problem.isFault) throw problem;
      this.legal = [];
      machine.cells = before ?? machine.cells;
      return { ...step, cells: machine.cells, known: new Map(), actor: null, fault: problem.message };
    }
  }

  // `move` must be legal.
  play(move) {
    const [offer, seat] = [this.offerOf(move), this.now.actor];
    const whose = seat || filled(this.kit.stencil.turn, { cells: this.now.cells });
    const step = { seat, whose, offer, move, text: this.notation.write(this.data.kinds[offer.kind], move) };
    if (this.data.log) this.machine.cells = this.now.cells.with(this.data.log.length, 0);
    this.steps.push(this.arrive(() => this.machine.step("play", move), step));
  }

  // The description of the table after a step. Dice that a new turn has reset lie as they fell.
  seen(step, seat, you = ONLOOKER) {
    return this.remembered(step, `seen ${seat} ${you}`, () => {
      const [{ tables, stencil, lingering }, cells] = [this.kit, [...step.cells]];
      for (const { first, end } of step.rest ? filled(lingering, { tables, cells, seat }) : [])
        cells.splice(first, end - first, ...step.rest.slice(first, end));
      this.machine.cells = cells;
      const values = this.machine.survey(this.data.survey);
      this.machine.cells = this.now.cells;
      return filled(stencil, { tables, cells, values, seat, you });
    });
  }

  // A step as a seat saw it: its `sentences`, and the `faces` among the arguments that it saw.
  told(step, seat, you = ONLOOKER) {
    return this.remembered(step, `told ${seat} ${you}`, () => {
      const [{ offer, move, cells, fault }, { log, sayings, kinds }, how] = [
        step,
        this.data,
        { tables: this.kit.tables, seat, you },
      ];
      const veil =
        !seat || !this.hasSecrets ? 0 : !fault ? cells[this.data.veil + seat - 1] : step.seat === seat ? 0 : VEIL_ALL;
      const [entries, said] = [log && !fault ? cells.slice(log.entries, log.entries + cells[log.length]) : [], []];
      while (entries.length) {
        const { words, count, isMove } = sayings[entries.shift()];
        said.push({ isMove, words: filled(words, { ...how, values: entries.splice(0, count) }) });
      }
      const [heard, kind] = [said.filter(({ words }) => words !== null), kinds[offer?.kind]];
      const digits = offer ? digitsOf(kind, move) : [];
      const values = [step.seat, veil, ...digits.map((digit, at) => this.notation.argument(kind.slots[at], digit))];
      const plain = offer && !heard.some(({ isMove }) => isMove) ? filled(offer.unworded, { ...how, values }) : "";
      const isSeen = (at) => !veil || (veil === VEIL_ARGUMENTS && offer.arguments[at].isOpen);
      const faces = digits.flatMap((digit, at) =>
        isSeen(at)
          ? placesIn(kind.slots[at], digit)
              .map((place) => offer.arguments[at].faces?.[place] ?? [])
              .flat()
          : [],
      );
      const isDealt =
        this.data.hasPiles && veil !== VEIL_ALL && Boolean(offer?.isDraw) && !heard.some(({ words }) => words);
      return {
        sentences: [plain, ...heard.map(({ words }) => words)].filter(Boolean),
        isWorded: heard.length > 0,
        hasNews: heard.some(({ isMove }) => !isMove),
        isDealt,
        faces,
        veil,
      };
    });
  }

  // Whether the only legal move leaves nothing to decide. Rolling the dice is still for the player to do.
  get isForced() {
    if (this.legal.length !== 1) return false;
    if (this.offerOf(this.legal[0]).arguments.length) return true;
    const [moves, legal] = [this.steps.length - 1, this.legal];
    this.play(legal[0]);
    const isARoll = this.now.actor === 0 && !this.offers.every(({ isDraw }) => isDraw);
    this.backTo(moves);
    return !isARoll;
  }

  // The legal move that is written so, if there is one.
  read(text) {
    const moves = this.offers.map(({ kind }) => this.notation.read(this.data.kinds[kind], text));
    return moves.find((move) => move !== undefined && this.legal.includes(move));
  }

  backTo(moves) {
    this.steps.length = moves + 1;
    this.machine.cells = this.now.cells;
    this.legal = this.now.fault ? [] : this.machine.step("moves");
  }

  // Of several moves that aren't legal, why those that come nearest are not. `isOneOfSeveral` if their reasons differ.
  refusal(moves, you = ONLOOKER) {
    const numbers = moves.map((move) => this.machine.refusal(move));
    const furthest = numbers.reduce((most, number) => Math.max(most, number));
    const { text, rule } = this.data.refusals[furthest - 1];
    const nearest = moves.filter((_, at) => numbers[at] === furthest);
    const reasons = [nearest[0], nearest.at(-1)].map(
      (move) => (
        this.machine.refusal(move),
        filled(text, { tables: this.kit.tables, cells: this.now.cells, values: this.machine.values(), you })
      ),
    );
    return { words: reasons[0], rule, isOneOfSeveral: reasons[0] !== reasons[1] };
  }
}
