// A game whose engine runs in the server. This has only what the server has told one seat, or a spectator.
class RemoteGame extends Story {
  constructor(data, names) {
    super(data);
    Object.assign(this, { names, steps: [], waiting: [], state: {}, hasSecrets: data.hasSecrets });
  }

  // The rules speak of seats, and friends of each other.
  named = (words) => words.replace(/\b[Ss]eat (\d+)\b/g, (whole, seat) => this.names[seat - 1] ?? whole);

  story(...asked) {
    const { named } = this;
    return super.story(...asked).map((one) => ({
      ...one,
      ...Object.fromEntries(["words", "news", "changes"].map((part) => [part, named(one[part])])),
    }));
  }

  // New steps wait to be shown one by one, unless they tell the game from its start.
  receive({ first, steps, ...state }) {
    const known = steps.map((step) => ({ ...step, known: new Map(), actor: null }));
    known.reduceRight((later, step) => (step.table ??= later), null);
    if (first === 0) [this.steps, this.waiting] = [known, []];
    else this.waiting.push(...known);
    this.state = state;
    this.catchUp();
  }

  advance() {
    this.steps.push(this.waiting.shift());
    this.catchUp();
  }

  catchUp() {
    const { actor = null, legal = [], offers = [], isOver = false, fault } = this.waiting.length ? {} : this.state;
    Object.assign(this, { legal, isOver, offers: offers.map((number) => this.data.offers[number]) });
    Object.assign(this.now, { actor, fault });
  }

  offerOf(move) {
    return this.offers.find((offer) => this.isOf(offer, move));
  }

  seen(step) {
    return step.table;
  }

  told(step) {
    return step.told;
  }

  // The reason has to be asked for.
  refusal(moves) {
    return { moves };
  }
}

// The line to the server. It is opened again whenever it drops, and what hasn't been answered is then sent again.
class Line {
  constructor({ onState, onStatus }) {
    Object.assign(this, { onState, onStatus, unanswered: new Map(), count: 0, failures: 0 });
    this.open();
  }

  open() {
    const socket = (this.socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws"))));
    socket.onopen = () => this.unanswered.forEach(({ text }) => socket.send(text));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.failures = 0;
      this.onStatus("");
      if (!("answers" in message)) return this.onState(message);
      this.unanswered.get(message.answers)?.resolve(message);
      this.unanswered.delete(message.answers);
    };
    socket.onclose = ({ code, reason }) => {
      if (code === 4000) return this.onStatus(reason);
      this.onStatus("The connection is lost. Trying again\u2026");
      setTimeout(() => this.open(), Math.min(250 * 2 ** this.failures++, 4000));
    };
  }

  // Gives the answer, which has `refused` and the reason if it wasn't done.
  ask(request) {
    const text = JSON.stringify({ id: ++this.count, ...request });
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(text);
    return new Promise((resolve) => this.unanswered.set(this.count, { text, resolve }));
  }
}
