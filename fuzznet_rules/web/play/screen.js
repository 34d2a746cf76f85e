// Keeps track of who is looking at a game with secrets, and covers the table while the screen changes hands.
class SharedScreen {
  // `changed` is called when a button has covered or uncovered the table.
  constructor(root, game, changed) {
    Object.assign(this, { game, changed, one: (selector) => root.querySelector(selector), seat: ONLOOKER, isCovered: false, people: [] });
  }

  // Sets `seat`, whose view is shown or was shown last, and `isCovered`. `people` are the seats that no bot plays.
  follow(people) {
    const { now, hasSecrets } = this.game;
    this.people = hasSecrets ? people : [];
    if (this.people.length < 2) [this.seat, this.isCovered] = [this.people[0] ?? ONLOOKER, false];
    else if (!people.includes(this.seat)) [this.seat, this.isCovered] = [ONLOOKER, true];
    else if (people.includes(now.actor) && now.actor !== this.seat && now !== this.uncoveredAt) this.isCovered = true;
    if (now !== this.uncoveredAt) this.uncoveredAt = null;
  }

  isHeldBy(seat) {
    return !this.isCovered && (this.seat === seat || !this.game.hasSecrets);
  }

  // The number of the step, or 0 for the start.
  lastMoveOf(seat) {
    return Math.max(0, this.game.steps.findLastIndex((step) => step.seat === seat));
  }

  // The second click of a double click would land on whatever has taken the first one's place.
  button(label, className, pressed) {
    return made("button", { type: "button", className, onclick: (event) => event.detail < 2 && pressed() }, label);
  }

  uncover(seat) {
    [this.seat, this.isCovered, this.uncoveredAt] = [seat, false, this.game.now];
    this.changed();
    (this.one(".choices .legal") ?? this.one(".prompt")).focus({ preventScroll: true });
  }

  // For somebody who is looking while another person is to move, or after the end.
  coverButtons() {
    const { actor } = this.game.now;
    const cover = () => ((this.isCovered = true), this.changed());
    return this.people.length > 1 && (actor === null || this.people.includes(actor)) ? [this.button("Cover the table", "main", cover)] : [];
  }

  // What has happened since the last person looked, in the sentences that every seat was told.
  common() {
    const seats = upTo(this.game.data.players).map((at) => at + 1);
    const steps = this.seat ? this.game.steps.slice(this.lastMoveOf(this.seat)) : [];
    const told = steps.filter((step) => !step.offer?.isDraw).map((step) => seats.map((seat) => this.game.told(step, seat).sentences));
    return told.map((versions) => versions[0].filter((one) => versions.every((other) => other.includes(one))).join(" ")).filter(Boolean);
  }

  // `notified` gives the words of the notices since a seat's last move.
  showCover(status, notified) {
    const [cover, { actor }] = [this.one(".cover"), this.game.now];
    const wasHidden = cover.hidden;
    [cover.hidden, this.one(".stage").hidden] = [!this.isCovered, this.isCovered];
    if (!this.isCovered) return cover.replaceChildren();
    const isAwaited = this.people.includes(actor);
    const next = isAwaited ? [actor] : actor === null ? this.people : [];
    const buttons = next.map((seat) => this.button(`I am seat ${seat}: show my view`, isAwaited ? "main" : "", () => this.uncover(seat)));
    if (isAwaited && this.seat && this.seat !== actor) buttons.push(this.button(`I am still seat ${this.seat}: look again`, "", () => this.uncover(this.seat)));
    const heading = made("p", { className: "status", role: "status", tabIndex: -1 }, isAwaited ? `Pass the device to seat ${actor}.` : status);
    const told = made("p", { className: "told" }, notified(isAwaited ? actor : this.seat));
    cover.className = `cover ${seatClass(isAwaited ? actor : 0)}`;
    cover.replaceChildren(heading, made("p", { className: "public" }, this.common().join("\n")), told, ...buttons);
    heading.focus({ preventScroll: true });
    if (wasHidden) this.one(".tools").scrollIntoView({ block: "nearest" });
  }
}
