// The panel beside the table: what has just happened, what is asked, and the choices that can't be tapped on the table.
const ruleLink = (rule, words) => (rule ? [" ", made("a", { href: rule, target: "_blank" }, words)] : []);
const button = (label, className, onclick) => made("button", { type: "button", className, onclick }, label);
const MOST_SHOWN = 60;

class Asking {
  // `choose` is given a choice for the picker, or nothing to go back.
  constructor(element, choose) {
    Object.assign(this, { element, choose, one: (selector) => element.querySelector(selector) });
    this.one(".feed").addEventListener("click", () => this.unfold(!this.one(".feed").classList.contains("open")));
  }

  clear() {
    for (const part of this.element.querySelectorAll(".own, .since, .told, .prompt, .refusal, .choices, .result"))
      part.replaceChildren();
  }

  unfold(isOpen) {
    const [feed, since] = [this.one(".feed"), this.one(".since")];
    feed.classList.toggle("open", isOpen);
    since.scrollTop = isOpen ? 0 : since.scrollHeight;
  }

  // `story` starts with the watcher's own last move, if `mine`. That and its luck stay above what the others have done since.
  tell(story, mine, isArrival) {
    const others = story.findIndex(({ whose }) => !mine || whose !== mine);
    const parts = others < 0 ? [story, []] : [story.slice(0, others), story.slice(others)];
    [".own", ".since"].forEach((selector, at) => {
      const entries = parts[at]
        .map((one) => [
          one,
          (one.step.offer?.isDraw && !one.isWorded ? one.news : `${one.words} ${one.changes}`).trim(),
        ])
        .filter(([, words]) => words);
      const [holder, known] = [
        this.one(selector),
        new Map([...this.one(selector).children].map((line) => [line.dataset.key, line])),
      ];
      arrange(
        holder,
        entries.map(([{ number, step, whose }, words], place) => {
          const starts = step.seat || (place ? entries[place - 1][0].whose !== whose : mine && whose !== mine);
          const line =
            known.get(`${number} ${words}`) ??
            made("span", { className: `${seatClass(whose)}${starts ? " by-seat" : ""}` }, `${words} `);
          return ((line.dataset.key = `${number} ${words}`), line);
        }),
      );
    });
    this.one(".feed").classList.toggle("open", isArrival && parts[1].length > 2);
    requestAnimationFrame(() =>
      [".own", ".since"].forEach(
        (one) => (this.one(one).scrollTop = this.one(".feed.open") ? 0 : this.one(one).scrollHeight),
      ),
    );
  }

  // `mood` is `waiting`, `asking` or `over`.
  say(mood, seat, words, buttons = [], first = null) {
    const [choices, focused] = [this.one(".choices"), document.activeElement];
    const [had, at] = [
      this.element.contains(focused) || focused === document.body || focused.closest("[hidden]"),
      [...choices.children].indexOf(focused),
    ];
    this.element.className = `asking ${seatClass(seat)} is-${mood}`;
    this.one(".refusal").replaceChildren();
    this.one(".prompt").replaceChildren(...words);
    choices.replaceChildren(...buttons);
    const same = [buttons[at], ...buttons].find((one) => one?.ariaPressed && one.textContent === focused.textContent);
    if (had)
      (
        (this.byKeyboard && (same ?? first ?? choices.querySelector("select, .legal, .main"))) ||
        this.one(".prompt")
      ).focus({ preventScroll: true });
  }

  // `things` are what can be tapped on the table. `who` names the player.
  ask(picker, things, who, first) {
    const { state, game } = picker;
    const [tappable, ticks] = [
      new Set(things.flatMap(({ moves }) => moves)),
      new Set(things.map(({ choice: { toggle } }) => toggle && [toggle.argument, toggle.place].join())),
    ];
    const isOnTheTable = ({ choice: { offer, picks, toggle }, isLegal, isLast }) => {
      if (toggle || isLast || state.among) return Boolean(toggle) && ticks.has([toggle.argument, toggle.place].join());
      return isLegal
        ? picker.narrowed(offer ? picker.opened(offer) : state, picks).every((digits) => tappable.has(digits))
        : Boolean(state.offer) && things.length > 0;
    };
    const every = picker.buttons();
    const [tapped, offered] = [true, false].map((wanted) => every.filter((one) => isOnTheTable(one) === wanted));
    const refused = state.offer || state.among ? [] : offered.filter(({ isLegal }) => !isLegal);
    const buttons = this.buttonsFor(
      offered.filter((one) => !refused.includes(one)),
      picker,
    );
    if (refused.length)
      buttons.push(
        button("Why not\u2026?", "quiet", ({ target }) =>
          target.replaceWith(...this.focusing(this.buttonsFor(refused, picker))),
        ),
      );
    if (picker.states.length > 1) buttons.push(button("\u2039 Back", "quiet back", () => this.choose(null)));
    const ending = game.seen(game.now, game.now.actor, game.now.actor).standing.ending
      ? " The end has been triggered."
      : "";
    const name = made("b", { className: "seat" }, who);
    if (state.offer) {
      const { move, chosen, wanted, rule } = picker.prompt();
      return this.say(
        "asking",
        game.now.actor,
        [
          name,
          " ",
          made("b", {}, [move, ...chosen].join(" \u203a ")),
          `: choose ${wanted}.${ending}`,
          ...ruleLink(rule, "Rule"),
        ],
        buttons,
        first,
      );
    }
    const wanted = new Set(tapped.map(({ choice }) => choice.offer.arguments[0].wanted));
    const moves = made(
      "b",
      {},
      capital(
        listed(
          tapped.map(({ choice }) => picker.kindOf(choice.offer).words),
          "or",
        ),
      ),
    );
    const words = tapped.length
      ? [moves, `: choose ${wanted.size === 1 ? [...wanted][0] : "on the table"}.`]
      : [state.among ? "What will you do with it?" : ""];
    this.say("asking", game.now.actor, [name, " ", ...words, ending], buttons, first);
  }

  focusing(buttons) {
    queueMicrotask(() => this.byKeyboard && buttons[0].focus());
    return buttons;
  }

  // Very many values make a list.
  buttonsFor(offered, picker) {
    if (offered.length > MOST_SHOWN && !offered.at(-1).isLast) {
      const select = made("select", { ariaLabel: "Value" }, ...offered.map(({ label }) => made("option", {}, label)));
      return [select, button("Choose", "legal", () => this.choose(offered[select.selectedIndex].choice))];
    }
    return offered.map(({ label, choice, isLegal, isOn, isLast, face, turn }) => {
      const [one, shown] = [
        button(label, `${isLegal ? "legal" : "refused"}${isLast && isLegal ? " main" : ""}`, () => this.choose(choice)),
        turn === undefined ? picker.game.kit.faces[face] : Asking.tileIn(picker),
      ];
      if (isOn !== undefined) one.ariaPressed = isOn;
      if (!isLegal) one.ariaLabel = `${label} (not allowed; press to hear why)`;
      if (shown)
        one.prepend(
          turn === undefined && shown.isCard
            ? svgElement(
                `<svg class="picture emblem" viewBox="-50 -50 100 100" aria-hidden="true"><circle r="50" style="${shown.fill}"/>${shown.emblem}</svg>`,
              )
            : faceElement(shown),
        );
      if (shown && turn !== undefined) (one.classList.add("turned"), (one.firstChild.style.rotate = `${90 * turn}deg`));
      return one;
    });
  }

  // The tile that is being laid: an earlier argument, or else the only one in sight.
  static tileIn({ game, state: { offer, left, argument } }) {
    const chosen = upTo(argument).map((at) => offer.arguments[at].faces?.[left[0][at]]);
    const inSight = Changes.places(game.seen(game.now, game.now.actor, game.now.actor))
      .filter(({ count }) => count === 1)
      .map(({ cards }) => cards?.[0].face);
    const [picked, seen] = [chosen, inSight].map((faces) =>
      faces.map((face) => game.kit.faces[face]).filter((face) => face?.style === "tiles"),
    );
    return picked[0] ?? (seen.length === 1 ? seen[0] : null);
  }

  refuse({ words, rule, kind, isOneOfSeveral }) {
    this.one(".refusal").replaceChildren(
      `${kind.title} is not allowed${isOneOfSeveral ? ". For one thing," : ":"} ${words}.`,
      ...ruleLink(rule, "Read the rule"),
    );
  }
}
