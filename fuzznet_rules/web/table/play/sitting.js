// One sitting at a game: who is shown what, whose move it is, and the bots and chance moving until a person has to.
const PERSON = "person";

class Sitting extends Presenter {
  // `seats` names who plays each seat, among `bots`. `save` puts the game in the address, with "pushState" for a new entry.
  constructor(root, game, { seats, bots, chance, seed, notices, save, again }) {
    super(root, game);
    Object.assign(this, { seats, bots, chance, seed, notices, save, again });
    // `turn` goes up whenever what was under way is no longer wanted.
    Object.assign(this, { turn: 0, thinker: new Thinker(game.data.machine), openedAt: game.now });
    this.lastAsked = this.people[0] ?? 0;
    this.screen = new SharedScreen(root, game, () => ((this.isArrival = true), this.carryOn()));
  }

  get seat() {
    return this.screen.seat;
  }

  about = (seat) => this.botAt(seat)?.title;

  fillMenu() {
    if (!this.screen.isCovered) super.fillMenu();
  }

  botAt(seat) {
    return this.bots.find((bot) => bot.name === this.seats[seat - 1]);
  }

  isPerson(seat) {
    return seat > 0 && !this.botAt(seat);
  }

  get people() {
    return upTo(this.seats.length + 1).filter((seat) => this.isPerson(seat));
  }

  // The seat that the page speaks to: whoever holds a screen with secrets, or the only person.
  get you() {
    return this.screen.seat || (this.people.length === 1 ? this.people[0] : ONLOOKER);
  }

  nameOf = (seat) => (seat === this.you ? "You" : `Seat ${seat}`);

  // What a fault says, and its line, can depend on a secret.
  get keepsSecrets() {
    return this.game.hasSecrets && this.people.length > 0;
  }

  close() {
    this.turn++;
    this.thinker.close();
    this.table.close();
    this.asking.clear();
    this.clearMenu();
  }

  // Makes a change that a person asked for. What was pending is settled first, so that each has its own notice.
  change(make, how) {
    this.notices.keep(this.people);
    this.paused = null;
    make();
    this.notices.keep(this.people);
    this.save(how);
    this.carryOn();
  }

  // Back to before the last move that a person chose.
  undo() {
    const { steps } = this.game;
    const chosen = steps.findLastIndex((step) => this.isPerson(step.seat) && !step.wasMadeForThem);
    const number = chosen > 0 ? chosen : steps.findIndex((step) => this.isPerson(step.seat));
    if (number < 1) return;
    this.change(() => {
      this.game.backTo(number - 1);
      this.openedAt = this.game.now;
      if (this.screen.people.length > 1 && this.game.now.actor !== this.screen.seat) this.screen.isCovered = true;
    }, "pushState");
  }

  make(move) {
    this.change(() => this.play(move), "pushState");
  }

  play(move) {
    this.game.play(move);
    this.isArrival = false;
    if (!this.screen.isCovered) this.paused = tableToPauseAt(this.game, this.screen.seat, this.you, this.people);
  }

  // A move that leaves nothing to decide is made for the player, but not the one that a link or Undo has led to.
  get isMadeForThem() {
    const { now } = this.game;
    return (
      this.isPerson(now.actor) &&
      this.screen.isHeldBy(now.actor) &&
      now !== this.openedAt &&
      (now.isForced ??= this.game.isForced)
    );
  }

  show() {
    const { game, screen, asking, root } = this;
    const { actor, fault } = game.now;
    const watcher = screen.seat;
    screen.follow(this.people);
    const { seat, isCovered } = screen;
    if (isCovered || seat !== watcher) (this.table.clear(), asking.clear(), this.clearMenu(), (this.paused = null));
    const isAsked = !this.paused && this.isPerson(actor) && screen.isHeldBy(actor) && !this.isMadeForThem;
    this.picker = isAsked ? new Picker(game) : null;
    this.one('[data-do="undo"]').ariaDisabled = !game.steps.some((step) => this.isPerson(step.seat));
    root.dataset.moves = game.steps.length - 1;
    root.dataset.waiting = this.paused
      ? "seen"
      : isAsked
        ? "person"
        : actor === null
          ? "nobody"
          : this.isPerson(actor) && !screen.isHeldBy(actor)
            ? "handover"
            : "bot";
    const { standing } = game.seen(game.now, seat, isCovered ? ONLOOKER : this.you);
    const broken = `The rules break down here${this.keepsSecrets ? "" : `, at ${fault}`}. Download the record and send it to the designer.`;
    const waiting = this.botAt(actor)
      ? `Seat ${actor} is thinking\u2026`
      : this.isPerson(actor) && !screen.isHeldBy(actor)
        ? `It is seat ${actor}'s move.`
        : "\u2026";
    const status = fault ? broken : game.isOver ? `The game is over: ${standing.ending}. ${standing.result}` : waiting;
    const notified = (one) => this.notices.since(game.lastMoveOf(one));
    screen.showCover(status, notified);
    if (isCovered) return;
    if (this.isPerson(actor) && !this.paused) this.lastAsked = actor;
    const near = seat || this.lastAsked;
    const since = this.people.length ? game.lastMoveOf(near) : Math.max(0, game.steps.length - 12);
    this.layOut(near, since, notified(near));
    if (this.paused) return this.askToGoOn(near);
    if (isAsked) return this.ask();
    asking.say(
      game.isOver ? "over" : "waiting",
      actor,
      [status],
      [...(game.isOver ? [button("Play again", "main", this.again)] : []), ...screen.coverButtons()],
    );
  }

  get isDealing() {
    return this.game.data.hasPiles && this.game.now.actor === 0 && this.game.offers.every((offer) => offer.isDraw);
  }

  // Bots and chance move until a person has to. Their moves follow from the seed, so the address can lag behind them.
  async carryOn() {
    const [{ game }, mine] = [this, ++this.turn];
    const wait = (time) => new Promise((resolve) => setTimeout(resolve, time));
    let saved = Date.now();
    this.thinker.interrupt();
    this.show();
    while (this.paused || (game.now.actor !== null && (!this.isPerson(game.now.actor) || this.isMadeForThem))) {
      if (this.paused) {
        if (this.people.length && !this.one('[name="hurry"]').checked) break;
        await wait(this.people.length || !isCalm() ? PACE.pause : 0);
        return mine === this.turn && this.goOn();
      }
      const { actor } = game.now;
      const { simulations, strategy } = this.botAt(actor) ?? this.chance;
      const isSettingUp = !game.steps.some((step) => step.seat || step.rest);
      const pause = wait(
        isCalm() ? 0 : this.isPerson(actor) ? PACE.forced : actor ? PACE.bot : isSettingUp ? 0 : PACE.chance,
      );
      const asked = () => ({
        simulations,
        strategy,
        seed: this.seed,
        number: game.steps.length - 1,
        trail: simulations ? game.trail : null,
      });
      try {
        const [move] = await Promise.all([
          this.isPerson(actor)
            ? game.legal[0]
            : actor
              ? this.thinker.think(game.now.cells, asked())
              : game.machine.think(asked()),
          pause,
        ]);
        if (mine !== this.turn) return;
        this.play(move);
        game.now.wasMadeForThem = this.isPerson(actor);
        const goesOn = () =>
          !this.paused && !game.now.seat && !game.now.rest && (this.isDealing || (isSettingUp && game.now.actor === 0));
        while (goesOn()) game.play(game.machine.think(asked()));
      } catch (problem) {
        if (mine !== this.turn) return;
        const why =
          problem.isFault && this.keepsSecrets ? "the rules broke down while it was thinking" : problem.message;
        return this.asking.say("waiting", actor, [
          `This bot can't go on: ${why}. Give its seat to somebody else, in the menu.`,
        ]);
      }
      this.notices.keep(this.people);
      if (this.isPerson(actor) || Date.now() - saved > 1000) saved = (this.save(), Date.now());
      this.show();
    }
    this.save();
  }
}
