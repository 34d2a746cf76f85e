// Runs play.html: the form for a new game, whose turn it is, and the game in the address.
(() => {
  const root = document.querySelector(".viewer.play");
  const one = (selector) => root.querySelector(selector);
  const site = JSON.parse(one('script[type="application/json"]').textContent);
  const form = one(".new-game");
  const PERSON = "person";
  const engines = new Map();
  const quiet = matchMedia("(prefers-reduced-motion: reduce)");
  // `fields` are the address's. `turn` goes up whenever what was under way is no longer wanted.
  let [game, table, screen, picker, thinker, notices, fields, seats, lastAsked] = [];
  let turn = 0;

  const editionOf = (name) => site.editions.find((edition) => edition.name === name);
  const botAt = (seat) => editionOf(fields.edition).bots.find((bot) => bot.name === seats[seat - 1]);
  const isPerson = (seat) => seat > 0 && !botAt(seat);
  const people = () => upTo(seats.length + 1).filter(isPerson);
  // What a fault says, and its line, can depend on a secret.
  const keepsSecrets = () => game.hasSecrets && people().length > 0;
  const address = () => GameLink.write({ ...fields, seats: seats.join() }, notices.lines());
  const newSeed = () => String(crypto.getRandomValues(new Uint32Array(1))[0] % 1e9);
  const ruleLink = (rule, words) => (rule ? [" ", made("a", { href: rule, target: "_blank" }, words)] : []);

  function tell(words, ...more) {
    one(".notice").replaceChildren(words, ...more);
    one(".notice").hidden = !words;
  }

  function engine({ script }) {
    const loading = (resolve, reject) => {
      const onload = () => resolve(window.loadedEngine);
      const onerror = () => reject(new Error(`${script} can't be loaded`));
      document.head.append(made("script", { src: script, onload, onerror }));
    };
    if (!engines.has(script)) engines.set(script, new Promise(loading));
    return engines.get(script).catch((problem) => {
      engines.delete(script);
      throw problem;
    });
  }

  function seatChoices(edition, names, changed) {
    return names.map((name, at) => {
      const bots = edition.bots.map((bot) => made("option", { value: bot.name }, `Bot: ${bot.title}`));
      const select = made("select", { name: "seat" }, made("option", { value: PERSON }, "A person"), ...bots);
      const about = made("span", { className: "hint" });
      const describe = () => (about.textContent = edition.bots.find((bot) => bot.name === select.value)?.about ?? "");
      select.value = edition.bots.some((bot) => bot.name === name) ? name : PERSON;
      select.addEventListener("change", () => (describe(), changed?.(at, select.value)));
      describe();
      return made("p", {}, made("label", {}, `Seat ${at + 1} `, select), about);
    });
  }

  const seatsInForm = () => new FormData(form).getAll("seat");

  function fillForm() {
    const [edition, chosen] = [editionOf(form.edition.value), seatsInForm()];
    const names = upTo(Number(form.players.value)).map((at) => chosen[at] ?? (at ? edition.bots[0].name : PERSON));
    form.querySelector(".seats").replaceChildren(...seatChoices(edition, names));
    form.querySelector(".book").href = edition.book;
  }

  function leave() {
    turn++;
    thinker?.close();
    if (game?.hasSecrets) table.clear();
    picker = null;
    game = null;
  }

  function showForm(edition) {
    leave();
    if (editionOf(edition)) form.edition.value = edition;
    fillForm();
    [form.hidden, one(".in-play").hidden] = [false, true];
  }

  // A person's move gets its own place in the browser's history. Browsers limit how often the address may change, so a
  // change that is refused is tried again.
  let saving = Promise.resolve();
  let retry;
  function save(how = "replaceState") {
    const [saved, written] = [game, address()];
    saving = saving.then(async () => {
      const hash = await written;
      if (saved !== game) return;
      clearTimeout(retry);
      try {
        if (hash !== location.hash) history[how](null, "", hash);
      } catch {
        // The browser refused. The change is tried again below.
      }
      if (hash !== location.hash) retry = setTimeout(() => saved === game && save(how), 1000);
    });
    return saving;
  }

  // The move that a person made last, or else the start.
  const lastByPerson = () => Math.max(0, game.steps.findLastIndex((step) => isPerson(step.seat)));

  // Makes a change that a person asked for. What was pending is settled first, so that each has its own notice.
  function change(make, how) {
    notices.keep(people());
    make();
    notices.keep(people());
    save(how);
    carryOn();
  }

  function show() {
    const { actor, fault } = game.now;
    screen.follow(people());
    const { seat, isCovered } = screen;
    one('[data-do="undo"]').ariaDisabled = !lastByPerson();
    picker = isPerson(actor) && screen.isHeldBy(actor) ? new Picker(game) : null;
    root.dataset.moves = game.steps.length - 1;
    root.dataset.waiting = picker ? "person" : actor === null ? "nobody" : isPerson(actor) ? "handover" : "bot";
    const { ending, result } = game.standing();
    const thinking = actor ? `Seat ${actor} (${botAt(actor)?.title}) is thinking\u2026` : "\u2026";
    const broken = `The rules break down here${keepsSecrets() ? "" : `, at ${fault}`}. Download the record and send it to the designer.`;
    const status = fault ? broken : game.isOver ? `The game is over: ${ending}. ${sentence(result)}` : isPerson(actor) ? `It is seat ${actor}'s move.` : thinking;
    const notified = (one) => notices.since(one ? screen.lastMoveOf(one) : 0);
    screen.showCover(status, notified);
    if (isCovered) return table.clear();
    const since = seat ? screen.lastMoveOf(seat) : lastByPerson();
    if (isPerson(actor)) lastAsked = actor;
    notices.showIn(one(".log"), () => table.show(seat, Math.max(0, since - 1), seat || lastAsked));
    const [told, words] = [one(".asking .told"), notified(seat || lastAsked)];
    if (told.textContent !== words) [told.textContent, told.scrollTop] = [words, told.scrollHeight];
    table.showRecent(since);
    ask(status);
  }

  function ask(instead) {
    const [choices, { actor }] = [one(".choices"), game.now];
    const focused = one(".asking").contains(document.activeElement) ? document.activeElement : null;
    one(".refusal").replaceChildren();
    one(".asking").className = `asking ${seatClass(actor)}${game.isOver ? " over" : ""}`;
    table.offer(picker?.targets() ?? [], actor);
    if (!picker) {
      one(".prompt").replaceChildren(instead);
      choices.replaceChildren(...screen.coverButtons());
      if (focused) one(".prompt").focus({ preventScroll: true });
      return;
    }
    const { move, chosen, wanted, rule } = picker.prompt();
    const soFar = move ? [made("b", {}, [move, ...chosen].join(" \u203a ")), ": "] : [];
    const ending = game.standing().ending ? " The end has been triggered." : "";
    one(".prompt").replaceChildren(made("b", { className: "seat" }, `Seat ${actor}`), " ", ...soFar, `${wanted}.${ending}`, ...ruleLink(rule, "Rule"));
    const buttons = buttonsFor(picker.buttons());
    const back = () => (picker.back(), ask());
    if (picker.states.length > 1) buttons.push(made("button", { type: "button", className: "back", onclick: back }, "\u2039 Back"));
    const was = [...choices.children].indexOf(focused);
    choices.replaceChildren(...buttons);
    table.bringIntoView();
    const same = [buttons[was], ...buttons].find((button) => button?.ariaPressed && button.textContent === focused?.textContent);
    if (focused) (same ?? choices.querySelector("select, .legal"))?.focus({ preventScroll: true });
  }

  // Very many values make a list.
  function buttonsFor(offered) {
    if (offered.length > 60 && !offered.at(-1).isLast) {
      const select = made("select", { ariaLabel: "Value" }, ...offered.map(({ label }) => made("option", {}, label)));
      return [select, made("button", { type: "button", className: "legal", onclick: () => choose(offered[select.selectedIndex].choice) }, "Choose")];
    }
    return offered.map(({ label, choice, isLegal, isOn, isLast }) => {
      const button = made("button", { type: "button", className: `${isLegal ? "legal" : "refused"}${isLast ? " main" : ""}`, onclick: () => choose(choice) }, label);
      if (isOn !== undefined) button.ariaPressed = isOn;
      if (!isLegal) button.ariaLabel = `${label} (not allowed; press to hear why)`;
      return button;
    });
  }

  function choose(choice) {
    if (!picker) return;
    const { move, refusal } = picker.choose(choice);
    if (refusal) return one(".refusal").replaceChildren(`Not allowed: ${refusal.words}.`, ...ruleLink(refusal.rule, "Read the rule"));
    if (move === undefined) return ask();
    change(() => game.play(move), "pushState");
  }

  const isDealing = () => game.data.hasPiles && game.now.actor === 0 && game.offers.every((offer) => offer.isDraw);

  // Bots and chance move until a person has to. Their moves follow from the seed, so the address can lag behind them.
  async function carryOn() {
    const mine = ++turn;
    thinker.interrupt();
    let saved = Date.now();
    show();
    while (game.now.actor !== null && !isPerson(game.now.actor)) {
      const { simulations, strategy } = botAt(game.now.actor) ?? site.chance;
      const pause = new Promise((resolve) => setTimeout(resolve, quiet.matches ? 0 : game.now.actor ? 450 : 180));
      const asked = () => ({ simulations, strategy, seed: fields.seed, number: game.steps.length - 1, trail: simulations ? game.trail : null });
      try {
        const [move] = await Promise.all([game.now.actor ? thinker.think(game.now.cells, asked()) : game.machine.think(asked()), pause]);
        if (mine !== turn) return;
        game.play(move);
        while (!game.now.seat && !game.now.rest && isDealing()) game.play(game.machine.think(asked()));
      } catch (problem) {
        if (mine !== turn) return;
        const why = problem.isFault && keepsSecrets() ? "the rules broke down while it was thinking" : problem.message;
        return ask(`This bot can't go on: ${why}. Give its seat to somebody else, under \u201cWho plays\u201d.`);
      }
      notices.keep(people());
      show();
      if (Date.now() - saved > 1000) saved = (save(), Date.now());
    }
    save();
  }

  // `lines` are the moves, with the notices among them.
  async function open(asked, lines, anyway = false) {
    leave();
    const mine = turn;
    const same = (variant) => ["edition", "players", "set"].every((name) => variant.fields[name] === asked[name]);
    const variant = site.variants.find(same);
    if (!variant) return refuse(asked, "This link is for an edition, a number of players or settings that these rules don't have.");
    const data = await engine(variant);
    if (asked.example && !Object.hasOwn(data.starts, asked.example)) return refuse(asked, "This link starts from an example that these rules don't have.");
    const opened = await Game.open(data, asked.example);
    if (mine !== turn) return;
    const { moves, found } = Notices.read(lines);
    const illegal = moves.findIndex((text) => {
      const move = opened.read(text);
      if (move !== undefined) opened.play(move);
      return move === undefined;
    });
    const named = `move ${illegal + 1}${opened.hasSecrets ? "" : `, \u201c${moves[illegal]}\u201d,`}`;
    if (asked.rules !== variant.rules && !anyway) {
      const words = "This link was made for other rules, or for another version of these.";
      if (illegal >= 0) return refuse(asked, `${words} Its ${named} is not legal here.`);
      const button = made("button", { type: "button", onclick: () => guarded(open(asked, lines, true)) }, "Play on by these rules");
      return refuse(asked, `${words} All its moves are legal here too. `, button);
    }
    if (illegal >= 0) return refuse(asked, `This link is damaged: its ${named} is not legal.`);
    const [seed, id] = [asked.seed, asked.game].map((given) => (/^[0-9]{1,15}$/.test(given) ? given : newSeed()));
    fields = { ...variant.fields, ...(asked.example && { example: asked.example }), rules: variant.rules, seed, game: id };
    const edition = editionOf(fields.edition);
    seats = upTo(data.players).map((at) => edition.bots.find((bot) => bot.name === asked.seats?.split(",")[at])?.name ?? PERSON);
    [game, thinker, table, lastAsked] = [opened, new Thinker(data.machine), new Table(root, opened, choose), seats.indexOf(PERSON) + 1];
    notices = new Notices(game, found, [fields.edition, fields.players, fields.set, fields.example, seed, id].join());
    notices.open(people());
    screen = new SharedScreen(root, game, show);
    root.classList.toggle("with-secrets", game.hasSecrets);
    one(".variant").textContent = variant.words;
    one(".tools .book").href = edition.book;
    one(".who .seats").replaceChildren(...seatChoices(edition, seats, (at, name) => change(() => (seats[at] = name))));
    [form.hidden, one(".in-play").hidden] = [true, false];
    tell("");
    return true;
  }

  function refuse(asked, ...words) {
    showForm(asked.edition);
    tell(...words);
  }

  async function guarded(opening, how) {
    try {
      if (!(await opening)) return;
      one(".prompt").focus({ preventScroll: true });
      save(how);
      carryOn();
    } catch (problem) {
      refuse({}, `The game can't be started in this browser: ${problem.message}.`);
    }
  }

  async function openAddress() {
    leave();
    const mine = turn;
    const link = await GameLink.read(location.hash).catch(() => null);
    if (mine !== turn) return;
    tell("");
    if (link?.moves) return guarded(open(link.fields, link.moves));
    if (link && !link.fields.players) return showForm(link.fields.edition);
    refuse(link?.fields ?? {}, "This link is damaged, or was cut short on its way. Ask for it again, or start a new game.");
  }

  function record() {
    const settings = fields.set ? fields.set.split(",").map((setting) => `set: ${setting}`) : [];
    const start = fields.example ? [`from-example: ${fields.example}`] : [];
    const warning = game.hasSecrets ? ["# This record holds every secret of the game."] : [];
    return [`# ${site.title}`, ...warning, "format: 1", `edition: ${fields.edition}`, `players: ${fields.players}`, ...settings, ...start, "", ...notices.lines(), ""].join("\n");
  }

  const tools = {
    undo() {
      if (lastByPerson()) change(() => game.backTo(lastByPerson() - 1), "pushState");
    },
    async share() {
      const link = location.href.split("#")[0] + (await address());
      const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
      const warning = game?.hasSecrets ? " It holds every secret: whoever has it can see all the cards." : "";
      one(".done").textContent = (copied ? "The link is copied." : "Copy the page's address: it holds the whole game.") + warning;
    },
    download() {
      const href = URL.createObjectURL(new Blob([record()], { type: "text/plain;charset=utf-8" }));
      made("a", { href, download: "game.txt" }).click();
      if (game.hasSecrets) one(".done").textContent = "The record holds every secret.";
    },
    new() {
      history.pushState(null, "", `#${new URLSearchParams({ edition: fields.edition })}`);
      showForm(fields.edition);
      form.querySelector("button").focus();
    },
  };
  one(".tools").addEventListener("click", ({ target }) => {
    one(".done").textContent = "";
    tools[target.dataset.do]?.();
  });
  form.addEventListener("change", ({ target }) => target.name !== "seat" && fillForm());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    guarded(open({ edition: form.edition.value, players: form.players.value, seats: seatsInForm().join() }, [], true), "pushState");
  });
  addEventListener("popstate", openAddress);
  openAddress();
})();
