// Runs play.html: the form for a new game, the game in the address, and the menu.
(() => {
  const page = document.querySelector(".viewer.play");
  const [form, root] = [page.querySelector(".new-game"), page.querySelector(".in-play")];
  const one = (selector) => root.querySelector(selector);
  const site = JSON.parse(page.querySelector('script[type="application/json"]').textContent);
  const engines = new Map();
  const LIVE = "live"; // The mark of rules that are being edited.
  // `fields` are the address's. `visit` goes up whenever what was being opened is no longer wanted.
  let [sitting, fields, written] = [];
  let visit = 0;
  document.body.append(root); // The theme's styles for text don't suit a table.
  document.body.classList.add("for-play");

  const editionOf = (name) => site.editions.find((edition) => edition.name === name);
  const variantOf = (asked) =>
    site.variants.find((variant) =>
      ["edition", "players", "set"].every((name) => variant.fields[name] === asked[name]),
    );
  const allFields = () => ({ ...fields, seats: sitting.seats.join() });
  const newSeed = () => String(crypto.getRandomValues(new Uint32Array(1))[0] % 1e9);

  function tell(words, ...more) {
    page.querySelector(".notice").replaceChildren(words, ...more);
    page.querySelector(".notice").hidden = !words;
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
    for (const link of document.querySelectorAll(".new-game .book, .md-header .md-logo")) link.href = edition.book;
  }

  // The games of these rules that this browser has seen begun and not finished, with the newest first.
  function unfinished() {
    const games = GameMemory.all().filter(
      (game) => game.fields && !game.isOver && game.steps.some(([seat]) => game.people.includes(seat)),
    );
    const link = ({ fields, steps, notices }) =>
      GameLink.writeAtOnce(
        fields,
        Notices.written(
          steps.map(([, text]) => text),
          notices,
        ),
      );
    return games
      .filter(({ fields }) => variantOf(fields)?.rules === fields.rules)
      .map((game) => ({ ...game, hash: link(game) }));
  }

  function leave() {
    visit++;
    sitting?.close();
    [sitting, written] = [];
    one(".menu").close();
  }

  function showForm(edition) {
    leave();
    if (editionOf(edition)) form.edition.value = edition;
    fillForm();
    const words = ({ fields, steps, time }) =>
      `${variantOf(fields).words}, after ${counted(steps.length, "move")} (${new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })})`;
    const links = unfinished()
      .slice(0, 5)
      .map((game) => made("li", {}, made("a", { href: game.hash }, words(game))));
    form.querySelector(".unfinished ul").replaceChildren(...links);
    [form.hidden, root.hidden, form.querySelector(".unfinished").hidden] = [false, true, !links.length];
    document.body.classList.remove("playing");
  }

  // The address is written before anything else can happen, and made shorter a moment later. Browsers limit how often it
  // may change, so a change that is refused is tried again.
  let later;
  function save(how = "replaceState") {
    const [saved, asked, lines] = [sitting, allFields(), sitting.notices.lines()];
    const put = (way, hash) => {
      try {
        history[way](null, "", hash);
      } catch {
        // The browser refused.
      }
      return location.hash === hash;
    };
    const hash = GameLink.writeAtOnce(asked, lines);
    if (hash === written) return;
    clearTimeout(later);
    if (!put(how, hash)) return (later = setTimeout(() => saved === sitting && save(how), 1000));
    written = hash;
    later = setTimeout(
      () => GameLink.write(asked, lines).then((short) => location.hash === hash && put("replaceState", short)),
      400,
    );
  }

  // `lines` are the moves, with the notices among them.
  async function open(asked, lines, anyway = false) {
    leave();
    const [mine, variant] = [visit, variantOf(asked)];
    if (!variant)
      return refuse(asked, "This link is for an edition, a number of players or settings that these rules don't have.");
    const data = await engine(variant);
    if (asked.example && !Object.hasOwn(data.starts, asked.example))
      return refuse(asked, "This link starts from an example that these rules don't have.");
    const game = await Game.open(data, asked.example);
    if (mine !== visit) return;
    const { moves, found } = Notices.read(lines);
    const illegal = moves.findIndex((text) => {
      const move = game.read(text);
      if (move === undefined) return true;
      const wasMadeForThem = game.now.actor > 0 && game.isForced;
      game.play(move);
      game.now.wasMadeForThem = wasMadeForThem;
    });
    const named = `move ${illegal + 1}${game.hasSecrets ? "" : `, \u201c${moves[illegal]}\u201d,`}`;
    if (variant.rules === LIVE && asked.rules === LIVE && illegal >= 0) {
      const words = `The rules have changed, and ${named} of this game is no longer legal. `;
      const goBack = () => guarded(open(asked, moves.slice(0, illegal)), "pushState");
      return refuse(asked, words, button("Play on from before it", "", goBack));
    }
    if (asked.rules !== variant.rules && !anyway) {
      const words = "This link was made for other rules, or for another version of these.";
      if (illegal >= 0) return refuse(asked, `${words} Its ${named} is not legal here.`);
      return refuse(
        asked,
        `${words} All its moves are legal here too. `,
        button("Play on by these rules", "", () => guarded(open(asked, lines, true))),
      );
    }
    if (illegal >= 0) return refuse(asked, `This link is damaged: its ${named} is not legal.`);
    const [seed, id] = [asked.seed, asked.game].map((given) => (/^[0-9]{1,15}$/.test(given) ? given : newSeed()));
    fields = {
      ...variant.fields,
      ...(asked.example && { example: asked.example }),
      rules: variant.rules,
      seed,
      game: id,
    };
    const { bots, book } = editionOf(fields.edition);
    const seats = upTo(data.kit.players).map(
      (at) => bots.find((bot) => bot.name === asked.seats?.split(",")[at])?.name ?? PERSON,
    );
    const notices = new Notices(
      game,
      found,
      [fields.edition, fields.players, fields.set, fields.example, seed, id].join(),
      allFields,
    );
    const again = () => guarded(open({ ...variant.fields, seats: seats.join() }, [], true), "pushState");
    [form.hidden, root.hidden] = [true, false];
    document.body.classList.add("playing");
    sitting = new Sitting(root, game, { seats, bots, chance: site.chance, seed, notices, save, again });
    notices.open(sitting.people);
    one(".variant").replaceChildren(
      made("b", {}, site.title),
      ` ${variant.words}${document.querySelector(".draft") ? " (draft)" : ""}`,
    );
    one(".book").href = book;
    one(".key").replaceWith(keyOf(data.kit));
    one(".who .seats").replaceChildren(
      ...seatChoices({ bots }, seats, (at, name) => sitting.change(() => (seats[at] = name))),
    );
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
      sitting.asking.byKeyboard = input.byKeyboard;
      one(".prompt").focus({ preventScroll: true });
      save(how);
      sitting.carryOn();
    } catch (problem) {
      refuse({}, `The game can't be started in this browser: ${problem.message}.`);
    }
  }

  // An address with no game in it carries on the last one that is unfinished. An anchor in the page leaves the game alone.
  async function openAddress() {
    if (sitting && location.hash.length > 1 && !location.hash.includes("=")) return ((written = null), save());
    leave();
    const mine = visit;
    const link = await GameLink.read(location.hash).catch(() => null);
    if (mine !== visit) return;
    tell("");
    if (link?.moves) return guarded(open(link.fields, link.moves));
    if (!link || link.fields.players)
      return refuse(
        link?.fields ?? {},
        "This link is damaged, or was cut short on its way. Ask for it again, or start a new game.",
      );
    const last =
      !("new" in link.fields) &&
      unfinished().find((game) => [undefined, game.fields.edition].includes(link.fields.edition));
    if (!last) return showForm(link.fields.edition);
    history.replaceState(null, "", `#${new URLSearchParams({ edition: last.fields.edition, new: "" })}`);
    guarded(open(last.fields, (await GameLink.read(last.hash)).moves), "pushState");
  }

  function record() {
    const settings = fields.set ? fields.set.split(",").map((setting) => `set: ${setting}`) : [];
    const start = fields.example ? [`from-example: ${fields.example}`] : [];
    const warning = sitting.game.hasSecrets ? ["# This record holds every secret of the game."] : [];
    return [
      `# ${site.title}`,
      ...warning,
      "format: 1",
      `edition: ${fields.edition}`,
      `players: ${fields.players}`,
      ...settings,
      ...start,
      "",
      ...sitting.notices.lines(),
      "",
    ].join("\n");
  }

  const tools = {
    undo: () => sitting.undo(),
    menu: () => (sitting.fillMenu(), one(".menu").showModal()),
    close: () => one(".menu").close(),
    async share() {
      const [{ hasSecrets }, hash] = [sitting.game, await GameLink.write(allFields(), sitting.notices.lines())];
      const copied = await navigator.clipboard?.writeText(location.href.split("#")[0] + hash).then(
        () => true,
        () => false,
      );
      const isLocal = location.protocol === "file:" || ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
      const warnings = [
        isLocal && "It works only on this computer. For a friend to open it, the site must be on the web.",
        hasSecrets && "It holds every secret: whoever has it can see all the cards.",
      ];
      one(".done").textContent = [
        copied ? "The link is copied." : "Copy the page's address: it holds the whole game.",
        ...warnings,
      ]
        .filter(Boolean)
        .join(" ");
    },
    download() {
      const href = URL.createObjectURL(new Blob([record()], { type: "text/plain;charset=utf-8" }));
      made("a", { href, download: "game.txt" }).click();
      if (sitting.game.hasSecrets) one(".done").textContent = "The record holds every secret.";
    },
    new() {
      history.pushState(null, "", `#${new URLSearchParams({ edition: fields.edition, new: "" })}`);
      showForm(fields.edition);
      form.querySelector("button").focus();
    },
  };
  root.addEventListener("click", ({ target }) => {
    if (target.dataset.do) one(".done").textContent = "";
    tools[target === one(".menu") ? "close" : target.dataset.do]?.();
  });
  one(".log").parentNode.addEventListener("toggle", () => sitting?.fillMenu());
  one('[name="hurry"]').addEventListener("change", () => sitting.carryOn());

  const input = takeInput(root, () => sitting);

  form.addEventListener("change", ({ target }) => target.name !== "seat" && fillForm());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    history.replaceState(null, "", `#${new URLSearchParams({ edition: form.edition.value, new: "" })}`);
    guarded(
      open({ edition: form.edition.value, players: form.players.value, seats: seatsInForm().join() }, [], true),
      "pushState",
    );
  });
  addEventListener("popstate", openAddress);
  openAddress();
})();
