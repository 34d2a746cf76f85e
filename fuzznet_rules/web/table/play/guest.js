// Runs the page of one seat at a hosted table, or of a spectator.
class Guest extends Presenter {
  constructor(root, game, { seat, names }) {
    super(root, game);
    Object.assign(this, { seat, you: seat, names, notices: { list: [] } });
    this.line = new Line({ onState: (state) => this.receive(state), onStatus: (words) => this.warn(words) });
  }

  nameOf = (seat) => (seat === this.seat ? "You" : this.names[seat - 1]);
  about = () => "";

  warn(words) {
    Object.assign(this.one(".offline"), { textContent: words, hidden: !words });
  }

  // A move that is being put together is left alone, unless the game has gone on.
  receive(state) {
    const isNews = state.turn !== this.game.state.turn || state.first === 0;
    if (isNews) this.game.receive(state);
    else Object.assign(this.game.state, state);
    if (state.first === 0) [this.paused, this.isArrival] = [null, true];
    this.notices.list = state.notices.map(({ after, words }) => ({ after, words: this.game.named(words) }));
    this.showConsent();
    this.showNotes();
    if (isNews && !(this.timer && state.first)) this.carryOn();
  }

  // Shows the steps that have come, with time to follow each.
  carryOn() {
    const { game, seat } = this;
    clearTimeout(this.timer);
    this.timer = null;
    while (game.waiting.length && !this.paused) {
      game.advance();
      this.isArrival = false;
      this.paused = game.waiting.length < 20 ? tableToPauseAt(game, seat, seat, [seat]) : null;
      const isDealing = game.now.told.isDealt && game.waiting[0]?.told.isDealt;
      if (!isDealing && !isCalm() && game.waiting.length < 20) break;
    }
    if (this.paused) this.timer = setTimeout(() => this.goOn(), PACE.pause);
    else if (game.waiting.length)
      this.timer = setTimeout(() => this.carryOn(), game.waiting[0].seat ? PACE.bot : PACE.chance);
    this.show();
  }

  show() {
    const { game, seat, root } = this;
    const { actor, fault } = game.now;
    const isAsked = !this.paused && seat > 0 && actor === seat && this.sent !== game.state.turn;
    this.picker = isAsked ? new Picker(game) : null;
    root.dataset.moves = game.steps.length - 1;
    root.dataset.waiting = this.paused ? "seen" : isAsked ? "person" : game.isOver || fault ? "nobody" : "others";
    document.title = `${isAsked ? "Your move - " : ""}${game.data.title}`;
    const since = seat ? game.lastMoveOf(seat) : Math.max(0, game.steps.length - 12);
    this.layOut(
      seat,
      since,
      this.notices.list.flatMap(({ after, words }) => (after >= since - 1 ? words : [])).join("\n"),
    );
    if (this.paused) return this.askToGoOn(seat);
    if (isAsked) return this.ask();
    const { standing } = game.seen(game.now);
    const waiting = actor && actor !== seat ? `Waiting for ${this.nameOf(actor)}\u2026` : "\u2026";
    const status =
      fault ?? (game.isOver ? `The game is over: ${standing.ending}. ${game.named(standing.result)}` : waiting);
    this.asking.say(game.isOver ? "over" : "waiting", actor, [status]);
  }

  async make(move) {
    const { turn } = this.game.state;
    this.sent = turn;
    this.show();
    const { refused } = await this.line.ask({ do: "move", turn, move });
    if (!refused || this.game.state.turn !== turn) return;
    this.sent = null;
    this.show();
    this.asking.one(".refusal").textContent = refused;
  }

  async refuse(refusal) {
    const [{ moves }, { picker }] = [refusal, this];
    const some = moves?.filter((_, at) => at % Math.ceil(moves.length / this.game.data.mostAsked) === 0);
    const why = some && (await this.line.ask({ do: "why", turn: this.game.state.turn, moves: some }));
    if (picker === this.picker && !why?.refused) super.refuse({ ...refusal, ...why });
  }

  async request(what) {
    const { refused } = await this.line.ask({ turn: this.game.state.turn, ...what });
    if (refused) this.asking.one(".refusal").textContent = refused;
  }

  showConsent() {
    const [{ undo, mayUndo }, strip] = [this.game.state, this.one(".consent")];
    const answer = (label, className, agrees) => button(label, className, () => this.request({ do: "answer", to: undo.seat, agrees }));
    const awaited = undo?.awaited.includes(this.seat);
    const words = !undo
      ? ""
      : awaited
        ? `${this.nameOf(undo.seat)} asks to take back their last move, and all that followed it.`
        : `Taking back ${undo.seat === this.seat ? "your" : `${this.nameOf(undo.seat)}'s`} last move needs ${listed(undo.awaited.map(this.nameOf))} to agree.`;
    const buttons = awaited ? [answer("Agree", "main", true), answer("Refuse", "", false)] : [];
    strip.replaceChildren(words, ...(undo?.seat === this.seat ? [answer("Never mind", "", false)] : buttons));
    strip.hidden = !undo;
    if (this.seat) this.one('[data-do="undo"]').ariaDisabled = !mayUndo;
    if (this.game.state.refusedBy && this.refusedBy !== this.game.state.refusedBy)
      this.asking.one(".refusal").textContent = `${this.nameOf(this.game.state.refusedBy)} would rather play on.`;
    this.refusedBy = this.game.state.refusedBy;
  }

  showNotes() {
    const lines = this.game.state.notes.map(({ after, words }) => made("li", {}, `After move ${after}: ${words}`));
    this.one(".notes ul").replaceChildren(...lines);
  }

  // A note is about the move that was on show when it was begun.
  beginNote() {
    const form = this.one(".notes form");
    if (!form.words.value || this.noted === undefined) this.noted = this.game.steps.length - 1;
    form.querySelector("span").textContent = `A note for the designer, after move ${this.noted}`;
    this.one(".notes").showModal();
  }

  async saveNote(form) {
    const key = String(crypto.getRandomValues(new Uint32Array(1))[0]);
    const words = form.words.value;
    form.querySelector("button").disabled = true;
    const { refused } = await this.line.ask({ do: "note", key, after: this.noted, words });
    form.querySelector("button").disabled = false;
    form.querySelector(".refusal").textContent = refused ?? "";
    if (!refused) (form.reset(), this.one(".notes").close());
  }
}

(async () => {
  const root = document.querySelector(".in-play");
  const data = await (await fetch("game.json")).json();
  const table = JSON.parse(root.dataset.table);
  const guest = new Guest(root, new RemoteGame(data, table.names), table);
  const tools = {
    undo: () => guest.game.state.mayUndo && guest.request({ do: "undo" }),
    note: () => guest.game.now && guest.beginNote(),
    menu: () => guest.game.now && (guest.fillMenu(), guest.one(".menu").showModal()),
    close: () => root.querySelector("dialog[open]").close(),
  };
  root.addEventListener("click", ({ target }) => tools[target.matches("dialog") ? "close" : target.dataset.do]?.());
  guest.one(".key").replaceWith(keyOf(data.kit));
  guest.one(".log").parentNode.addEventListener("toggle", () => guest.fillMenu());
  guest
    .one(".notes form")
    .addEventListener("submit", (event) => (event.preventDefault(), guest.saveNote(event.target)));
  takeInput(root, () => guest);
})();
