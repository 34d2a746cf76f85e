// Joins a page to `fuzznet serve`: the designer's bar, mistakes over the page, and fresh contents after each save.
(() => {
  const { page, stamp } = document.currentScript.dataset;
  const holder = document.querySelector("fuzznet-bar");
  const bar = holder.shadowRoot;
  document.documentElement.append(holder); // The table hides all else in the body.

  const folds = () => [...document.querySelectorAll("details")];
  const nameOf = (fold) => fold.id || `${fold.closest("[id]")?.id} ${fold.querySelector("summary").textContent}`;
  const numbered = (names) => {
    const counts = new Map();
    return names.map((name) => `${name} ${counts.set(name, (counts.get(name) ?? 0) + 1).get(name)}`);
  };

  const blocks = () =>
    [...document.querySelectorAll(":is(article, main) :is(h1, h2, h3, h4, p, li, tr, summary)")].filter((one) =>
      one.checkVisibility(),
    );
  const wordsOf = (block) => block.textContent.slice(0, 200);
  const topOf = (block) => block.getBoundingClientRect().top;

  // The reader's place is told by the words near the top of the window, since an edit further up moves everything.
  function place() {
    const [all, shown] = [folds(), blocks()];
    const open = numbered(all.map(nameOf)).filter((_, at) => all[at].open);
    const marks = numbered(shown.map(wordsOf)).map((words, at) => ({ words, top: topOf(shown[at]) }));
    const nearest = marks.sort((one, other) => Math.abs(one.top - 80) - Math.abs(other.top - 80)).slice(0, 20);
    return { marks: scrollY ? nearest : [], scrolled: scrollY, open };
  }

  function goBackTo({ marks, scrolled, open }) {
    const all = folds();
    numbered(all.map(nameOf)).forEach((name, at) => open.includes(name) && (all[at].open = true));
    const shown = blocks();
    const byWords = new Map(numbered(shown.map(wordsOf)).map((words, at) => [words, shown[at]]));
    const mark = marks.find(({ words }) => byWords.has(words));
    scrollTo({ top: mark ? scrollY + topOf(byWords.get(mark.words)) - mark.top : scrolled, behavior: "instant" });
  }

  const kept = JSON.parse(sessionStorage.getItem(`place ${page}`));
  sessionStorage.removeItem(`place ${page}`);
  if (kept) {
    goBackTo(kept);
    addEventListener("load", () => (goBackTo(kept), (history.scrollRestoration = "auto")));
  }

  const shown = new Map();
  function fill(root, parts) {
    for (const [id, html] of Object.entries(parts)) {
      if (shown.get(id) !== html) root.getElementById(id).innerHTML = html;
      shown.set(id, html);
    }
  }

  function connect() {
    const address = new URL(`/live?${new URLSearchParams({ page, query: location.search.slice(1) })}`, location.href);
    const socket = new WebSocket(address.href.replace(/^http/, "ws"));
    socket.onmessage = ({ data }) => {
      const news = JSON.parse(data);
      if (news.stamp !== stamp) {
        sessionStorage.setItem(`place ${page}`, JSON.stringify(place()));
        history.scrollRestoration = "manual";
        socket.onclose = socket.onmessage = null;
        return location.reload();
      }
      fill(bar, news.bar);
      const isChanged = Object.entries(news.parts).some(([id, html]) => shown.get(id) !== html);
      const before = isChanged && place();
      fill(document, news.parts);
      if (before) goBackTo(before);
    };
    socket.onclose = () => {
      fill(bar, { status: "The server has stopped." });
      setTimeout(connect, 1000);
    };
  }
  connect();

  document.addEventListener("click", async ({ target }) => {
    if (!target.matches("button.copy")) return;
    const field = target.parentNode.querySelector("input");
    field.select();
    await navigator.clipboard?.writeText(field.value).then(() => (target.textContent = "Copied"));
  });
})();
