// One game: its moves so far, and what the compiled rules say of where it stands. It never touches the page.
// A step holds every secret. What a seat may be shown of it comes from `told`, `story` and `standing`.
class Game {
  // `example` names a given position to start from.
  static async open(data, example) {
    const game = new Game(data, await Machine.open(data.machine));
    const given = example ? data.starts[example] : null;
    if (given) game.machine.cells = given;
    game.isFromSetUp = !given;
    game.steps = [game.arrive(() => (given ? [] : game.machine.step("start")), { seat: 0, text: "" })];
    return game;
  }

  constructor(data, machine) {
    Object.assign(this, { data, machine, words: new Words(data) });
    this.stateWords = new StateWords(data, this.words);
  }

  // The start is step 0. A step after which the rules faulted has the position from before it.
  get now() {
    return this.steps.at(-1);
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
    const written = this.legal.length ? this.data.pauses[this.now.cells[0]].map((number) => this.data.offers[number]) : [];
    return written.filter((offer) => !this.data.kinds[offer.kind].isBlind || this.legal.some((move) => this.isOf(offer, move)));
  }

  isOf({ kind }, move) {
    return move >= this.data.kinds[kind].base && move < this.data.kinds[kind].base + this.data.kinds[kind].count;
  }

  offerOf(move) {
    return this.data.offers[this.data.pauses[this.now.cells[0]].find((number) => this.isOf(this.data.offers[number], move))];
  }

  arrive(run, step) {
    const { machine, data } = this;
    const before = this.steps?.at(-1).cells;
    try {
      this.legal = run();
      const rest = this.legal.length ? null : machine.cells;
      if (rest && !rest[data.over]) this.legal = machine.step("resume");
      return { ...step, before, cells: machine.cells, rest, tellings: [], actor: this.legal.length ? machine.actor() : null };
    } catch (problem) {
      if (!problem.isFault) throw problem;
      this.legal = [];
      machine.cells = before ?? machine.cells;
      return { ...step, cells: machine.cells, tellings: [], actor: null, fault: problem.message };
    }
  }

  // `move` must be legal.
  play(move) {
    const [offer, seat] = [this.offerOf(move), this.now.actor];
    const step = { seat, offer, move, text: this.words.notation(this.data.kinds[offer.kind], move) };
    if (this.data.log) this.machine.cells = this.now.cells.with(this.data.log.length, 0);
    this.steps.push(this.arrive(() => this.machine.step("play", move), step));
  }

  // A step as a seat saw it. That cards have moved is no news if its words name them.
  told(step, seat) {
    if (step.tellings[seat]) return step.tellings[seat];
    const { offer, move, cells, before, fault, rest } = step;
    const veil = !seat ? 0 : !fault ? cells[this.data.veil + seat - 1] : step.seat === seat ? 0 : VEIL_ALL;
    const said = fault ? [] : this.words.said(cells, seat);
    const plain = offer && !said.some((one) => one.isMove) ? this.words.plainMove(offer, move, step.seat, veil) : "";
    const sentences = [plain, ...said.map((one) => one.words)].filter(Boolean);
    const words = sentences.join(" ");
    const changes = before ? [...this.stateWords.changes(before, cells, rest, seat, step.seat)] : [];
    const split = (text) => text.toLowerCase().replace(/\bseat [0-9]+/g, "").match(/[\p{L}\p{N}]+/gu) ?? [];
    for (const change of changes.filter((one) => one.cards)) change.isNews &&= !change.cards.flatMap(split).every((word) => split(words).includes(word));
    const text = offer ? this.words.veiledNotation(offer, move, veil) : "";
    const isDealt = this.data.hasPiles && offer?.isDraw && !said.some((one) => one.words) && (veil === VEIL_ARGUMENTS || changes.some((one) => one.isGain));
    return (step.tellings[seat] = { text, sentences, words, changes, isWorded: said.length > 0, isDealt, veil });
  }

  // The steps from number `first` on, each with its `number`. A run of cards that are drawn is one, as in deals.py.
  story(seat, first = 1) {
    const found = [];
    for (let number = first, last = first; number < this.steps.length; number = ++last) {
      const isDealt = (at) => this.steps[at] && this.told(this.steps[at], seat).isDealt;
      while (isDealt(last) && isDealt(last + 1)) last++;
      const [step, start] = [this.steps[last], this.steps[number]];
      if (last === number) {
        found.push({ ...this.told(step, seat), number, step });
        continue;
      }
      step.deals ??= {};
      const changes = (step.deals[[seat, number]] ??= [...this.stateWords.changes(start.before, step.cells, step.rest, seat, 0)]);
      found.push({ words: `${last - number + 1} cards are drawn.`, changes, number, step });
    }
    return found;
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

  // By seat, with null for what depends on a secret that `seat` isn't in on. `shared` adds the partners' totals.
  standing(seat = ONLOOKER) {
    const { lines, seen, sides, payoffs, outcomes, endings, survey } = this.data.standing;
    const values = this.machine.survey(survey);
    const ifSeen = (number, at) => (this.isOver || isAmong(filled(seen[at], values), seat) ? number : null);
    const points = lines.map((line) => line.points.map((blank, at) => ifSeen(filled(blank, values), at)));
    const totals = upTo(this.data.players).map((at) => ifSeen(points.reduce((sum, line) => sum + line[at], 0), at));
    const shared = sides.map((side) => (side.some((one) => totals[one - 1] === null) ? null : side.reduce((sum, one) => sum + totals[one - 1], 0)));
    const outcome = this.isOver && outcomes.find(([applies]) => filled(applies, values))[1];
    const paid = this.isOver ? payoffs.map((blank) => filled(blank, values)) : [];
    return { points, totals, shared, paid, ending: endings[this.now.cells[this.data.ending] - 1], result: outcome && this.words.text(outcome, values) };
  }

  // For each picture, the values of its blanks. After a move that ended at a rest, the dice lie as they did there.
  pictured({ cells, rest } = this.now, seat = ONLOOKER) {
    this.machine.cells = this.stateWords.asLeft(cells, rest, seat, (state) => this.data.dice.includes(state.base));
    const values = this.data.pictures.map((picture) => this.machine.survey(picture.survey));
    this.machine.cells = this.now.cells;
    return values;
  }
}
