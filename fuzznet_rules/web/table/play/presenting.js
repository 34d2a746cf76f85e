// Shows a game to one watcher, and takes their choices. Whatever moves the game on extends this with the `seat` whose view
// is shown, `you`, `nameOf`, `about`, `notices`, `make` and `carryOn`.
const PACE = { bot: 600, chance: 260, forced: 450, pause: 2200 };

class Presenter {
  constructor(root, game) {
    Object.assign(this, { root, game, one: (selector) => root.querySelector(selector), isArrival: true });
    this.table = new Table(this.one(".stage"), game.kit);
    const panel = this.one(".asking");
    panel.replaceWith(panel.cloneNode(true));
    this.asking = new Asking(this.one(".asking"), (choice) => this.choose(choice));
    this.tapping = new Tapping(this.table, (choice) => this.choose(choice));
    this.table.onTap = (event) => (this.paused ? (this.goOn(), true) : this.tapping.tapped(event));
    this.asking.clear();
  }

  choose(choice) {
    if (!this.picker) return;
    const { move, refusal } = choice
      ? this.picker.choose(choice)
      : (this.picker.states.length > 1 && this.picker.back(), {});
    this.isSettling = !refusal && !choice?.toggle;
    if (refusal) return this.refuse(refusal);
    if (move === undefined) return this.ask();
    this.make(move);
  }

  refuse(refusal) {
    this.asking.refuse(refusal);
  }

  goOn() {
    [this.paused, this.isSettling] = [null, true];
    this.carryOn();
  }

  // The table, with the dice that were last rolled if no state keeps them.
  described() {
    const { game, seat } = this;
    const [seen, dice] = [this.paused ?? game.seen(game.now, seat, this.you), game.lastRoll(seat)];
    const places = dice.map((face, at) => ({
      label: `die ${at + 1}`,
      lay: "dice",
      count: 1,
      cards: [{ face, copies: 1 }],
      tags: [],
      back: null,
    }));
    const hasDice = seen.zones.some(({ number, marks, places }) =>
      marks ? game.kit.pictures[number].showsDice : places[0].lay === "dice",
    );
    return dice.length && !hasDice
      ? { ...seen, zones: [{ number: -1, title: "Last roll", seat: 0, places }, ...seen.zones] }
      : seen;
  }

  // Shows the table from the `near` seat, and tells what has happened from step `since` on.
  layOut(near, since, notified) {
    const { game, seat, you, asking } = this;
    const old = game.seen(game.steps[Math.max(since - 1, 0)], seat, you);
    this.tapping.offer(null);
    this.table.show(this.described(), {
      near,
      mayGrow: Boolean(this.picker) && !game.steps.slice(-2).some((step) => step.seat === near),
      old: since ? old : undefined,
      nameOf: this.nameOf,
      about: this.about,
      playedBy: game.playedBy(seat),
    });
    const chosen = game.steps.findLastIndex((step, at) => at <= since && step.seat === near && !step.wasMadeForThem);
    const first =
      chosen > 0 && game.steps.slice(chosen, since).every((step) => [0, near].includes(step.seat)) ? chosen : since;
    asking.tell(game.story(seat, you, first), since && near, this.isArrival);
    if (asking.one(".told").textContent !== notified) asking.one(".told").textContent = notified;
    const scores =
      game.isOver && !this.paused ? [scoreTable(game.seen(game.now, seat, you).standing, this.nameOf)] : [];
    asking.one(".result").replaceChildren(...scores);
    if (this.one(".menu").open) this.fillMenu();
  }

  askToGoOn(near) {
    this.asking.say("asking", near, ["Tap when you have seen it."], [button("Continue", "main", () => this.goOn())]);
  }

  ask() {
    const { actor } = this.game.now;
    this.asking.ask(
      this.picker,
      this.tapping.offer(this.picker),
      actor === this.you ? "Your move" : `Seat ${actor}, your move`,
      this.tapping.first,
    );
  }

  clearMenu() {
    for (const part of this.root.querySelectorAll(".menu :is(.standing, .log)")) part.replaceChildren();
  }

  // The scores, and the log if it is unfolded.
  fillMenu() {
    const { game, seat } = this;
    const [{ standing }, log] = [game.seen(game.now, seat, this.you), this.one(".log")];
    this.one(".standing").replaceChildren(
      scoreTable(standing, this.nameOf),
      made("p", { className: "contest" }, standing.about),
    );
    const story = log.parentNode.open ? game.story(seat, this.you, 1, true) : [];
    const moves = story.map(({ words, changes, number }) =>
      made("li", { value: number }, words, ...(changes ? [" ", made("span", { className: "changes" }, changes)] : [])),
    );
    log.replaceChildren(...moves);
    for (const { after, words } of log.parentNode.open ? this.notices.list : [])
      log.insertBefore(made("li", { className: "told" }, words), moves.find((line) => line.value > after) ?? null);
    log.scrollTop = log.scrollHeight;
  }
}

// Keys, and taps that come twice, on a page whose table is `root`. `current` gives its presenter, if it has one.
function takeInput(root, current) {
  // The second tap of a double tap would land on whatever has taken the first one's place, which may be another's move.
  let [lastTap, isTouch] = [{ timeStamp: -Infinity }, false];
  const input = { byKeyboard: false };
  const note = (isKey) => ((input.byKeyboard = isKey), current() && (current().asking.byKeyboard = isKey));
  addEventListener("pointerdown", ({ pointerType }) => ((isTouch = pointerType !== "mouse"), note(false)), true);
  addEventListener(
    "keydown",
    (event) => (
      note(true),
      event.repeat && ["Enter", " "].includes(event.key) && root.contains(event.target) && event.preventDefault()
    ),
    true,
  );
  root.addEventListener(
    "click",
    (event) => {
      const isNear =
        event.timeStamp - lastTap.timeStamp < 350 &&
        Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) < 30;
      if (event.target.closest(".zoom, .menu") || !current() || !event.detail) return;
      if ((isTouch ? isNear : event.detail === 2) && current().isSettling !== false)
        return (event.stopPropagation(), event.preventDefault());
      [lastTap, current().isSettling] = [event, true];
    },
    true,
  );
  // The theme has keys of its own, and an arrow key starts on the table.
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key.startsWith("Arrow") && event.target.closest(".asking") && !event.target.matches("select, .since"))
      current().tapping.first?.focus();
    if (event.key === "Escape" && !event.target.closest("dialog")) current().choose(null);
  });
  return input;
}
