// Keeps track of who is looking at a game with secrets, and covers the table while the screen changes hands.
class SharedScreen {
  // `changed` is called when a button has covered or uncovered the table.
  constructor(root, game, changed) {
    Object.assign(this, {
      game,
      changed,
      one: (selector) => root.querySelector(selector),
      seat: ONLOOKER,
      isCovered: false,
      people: [],
    });
  }

  // Sets `seat`, whose view is shown or was shown last, and `isCovered`. `people` are the seats that no bot plays. The
  // table stays open until its watcher covers it, so that they can read what their move led to.
  follow(people) {
    this.people = this.game.hasSecrets ? people : [];
    if (this.people.length < 2) [this.seat, this.isCovered] = [this.people[0] ?? ONLOOKER, false];
    else if (!people.includes(this.seat)) [this.seat, this.isCovered] = [ONLOOKER, true];
  }

  isHeldBy(seat) {
    return !this.isCovered && (this.seat === seat || !this.game.hasSecrets);
  }

  // For somebody who is looking while another person is to move, or after the end.
  coverButtons() {
    const { actor } = this.game.now;
    const cover = () => ((this.isCovered = true), this.changed());
    return this.people.length > 1 && (actor === null || this.people.includes(actor))
      ? [button(actor ? `Cover the table for seat ${actor}` : "Cover the table", actor ? "main" : "", cover)]
      : [];
  }

  // What has happened since the last person looked, in the sentences that every seat was told.
  common() {
    const seats = upTo(this.game.kit.players).map((at) => at + 1);
    const steps = this.seat ? this.game.steps.slice(this.game.lastMoveOf(this.seat)) : [];
    const told = steps
      .filter((step) => !step.offer?.isDraw)
      .map((step) => seats.map((seat) => this.game.told(step, seat).sentences));
    return told
      .map((versions) => versions[0].filter((one) => versions.every((other) => other.includes(one))).join(" "))
      .filter(Boolean);
  }

  // `notified` gives the words of the notices since a seat's last move.
  showCover(status, notified) {
    const [cover, { actor }] = [this.one(".cover"), this.game.now];
    [cover.hidden, this.one(".stage").hidden] = [!this.isCovered, this.isCovered];
    if (!this.isCovered) return cover.replaceChildren();
    const uncovering = (label, className, seat) =>
      button(label, className, () => (([this.seat, this.isCovered] = [seat, false]), this.changed()));
    const isAwaited = this.people.includes(actor);
    const next = isAwaited ? [actor] : actor === null ? this.people : [];
    const buttons = next.map((seat) => uncovering(`I am seat ${seat}: show my view`, isAwaited ? "main" : "", seat));
    if (isAwaited && this.seat && this.seat !== actor)
      buttons.push(uncovering(`I am still seat ${this.seat}: look again`, "", this.seat));
    const heading = made(
      "p",
      { className: "status", role: "status", tabIndex: -1 },
      isAwaited ? `Pass the device to seat ${actor}.` : status,
    );
    const told = made("p", { className: "told" }, notified(isAwaited ? actor : this.seat));
    cover.className = `cover ${seatClass(isAwaited ? actor : 0)}`;
    cover.replaceChildren(heading, made("p", { className: "public" }, this.common().join("\n")), told, ...buttons);
    heading.focus({ preventScroll: true });
  }
}
