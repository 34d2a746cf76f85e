// Tells a game from its steps. Whatever runs the rules extends this with `steps`, `seen` and `told`.
class Story {
  constructor(data) {
    Object.assign(this, { data, kit: data.kit, notation: new Notation(data.sorts) });
  }

  // The start is step 0. A step after which the rules faulted has the position from before it.
  get now() {
    return this.steps.at(-1);
  }

  isOf({ kind }, move) {
    return move >= this.data.kinds[kind].base && move < this.data.kinds[kind].base + this.data.kinds[kind].count;
  }

  remembered(step, key, work) {
    if (!step.known.has(key)) step.known.set(key, work());
    return step.known.get(key);
  }

  changes(first, last, seat, you) {
    return new Changes(
      this.kit,
      this.seen(this.steps[Math.max(first - 1, 0)], seat, you),
      this.seen(this.steps[last], seat, you),
    );
  }

  // The steps from number `first` on, each with its `number`, its `words`, and what it changed that they don't say. A run
  // of cards that are drawn is one. Only the last few are looked at for changes, unless `isWhole`.
  story(seat, you, first = 1, isWhole = false) {
    const found = [];
    const isDealt = (at) => this.steps[at] && this.told(this.steps[at], seat, you).isDealt;
    for (let number = first, last = first; number < this.steps.length; number = ++last) {
      while (isDealt(last) && isDealt(last + 1)) last++;
      const [step, told] = [this.steps[last], this.told(this.steps[last], seat, you)];
      const words = last > number ? `${last - number + 1} cards are drawn.` : told.sentences.join(" ");
      const isLookedAt =
        number > 0 && (isWhole || this.hasSecrets || (!told.isWorded && last > this.steps.length - 12));
      const changes = isLookedAt
        ? this.remembered(step, `changes ${seat} ${you} ${number}`, () =>
            this.changes(number, last, seat, you).told(you),
          )
        : [];
      const wanted = changes
        .filter(({ isNews }) => (isNews && !(step.seat && step.seat === seat && told.faces.length)) || !told.isWorded)
        .map((one) => one.words);
      found.push({
        ...told,
        number,
        step,
        words,
        whose: step.whose,
        news: changes
          .filter((one) => one.isNews && wanted.includes(one.words))
          .map((one) => sentence(one.words))
          .join(" "),
        changes: wanted.length ? `${capital(wanted.join("; "))}.` : "",
      });
    }
    return found;
  }

  // The last few cards that seats were seen to play from a pile, in order.
  playedBy(seat, last = this.steps.length - 1) {
    const steps = this.steps
      .slice(Math.max(1, last - 3 * this.kit.players), last + 1)
      .filter((step) => step.seat && step.offer.arguments.some(({ isFromAPile }) => isFromAPile));
    return steps.flatMap((step) => this.told(step, seat).faces.map((face) => ({ face, seat: step.seat })));
  }

  // The faces of the dice that chance last rolled, where they are the arguments of its moves.
  lastRoll(seat) {
    const dice = (step) =>
      step.offer && !step.seat
        ? this.told(step, seat).faces.filter((face) => this.kit.faces[face].style === "dice")
        : [];
    const rolls = (this.rolls ??= this.data.offers.some((offer) =>
      offer.arguments.some(({ faces }) => faces?.some((face) => this.kit.faces[face]?.style === "dice")),
    ));
    const last = rolls ? this.steps.findLastIndex((step) => dice(step).length) : -1;
    const first = this.steps.findLastIndex((step, at) => at < last && !dice(step).length);
    return last < 0 ? [] : this.steps.slice(first + 1, last + 1).flatMap(dice);
  }

  // The number of the step, or 0 for the start.
  lastMoveOf(seat) {
    return Math.max(
      0,
      this.steps.findLastIndex((step) => seat && step.seat === seat),
    );
  }
}
