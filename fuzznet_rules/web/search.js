// Answers the theme's search box, in place of the theme's own worker. That one can't start from a folder, and ranks a
// question by its "can" and "I". The entries come from search_index.py.
(() => {
  const FILLERS = new Set(
    `a about am an and any are as at be by can could do does for from get had happen happens has have how i if in is it
    its may me mean means must my of on or our should so that the their them then there they this to us was we what when
    where which who whose why will with work works would you your`.split(/\s+/),
  );
  const WEIGHTS = { title: 2.2, words: 2.2, text: 1 };
  const segmenter = Intl.Segmenter && new Intl.Segmenter(undefined, { granularity: "word" });
  const inManual = /\/manual\//.test(location.href.slice(new URL("..", document.currentScript.src).href.length - 1));
  let entries = [];

  function split(text) {
    if (!segmenter) return text.split(/([\p{L}\p{M}\p{N}]+)/u);
    return [...segmenter.segment(text)].map((part) => part.segment);
  }

  function stem(word) {
    const plain = word
      .toLowerCase()
      .normalize("NFD")
      .replace(/[\u0300-\u036f]|['\u2019]s$/g, "");
    const single = plain.replace(/(..)ies$/, "$1y").replace(/(..[^su])s$/, "$1");
    return single
      .replace(/(...)(ing|ed|er)$/, "$1")
      .replace(/(...)e$/, "$1")
      .replace(/(..)([a-z])\2$/, "$1$2");
  }

  const wordsIn = (text) => split(text).filter((part) => /[\p{L}\p{N}]/u.test(part));
  const telling = (words) => words.filter((word) => !FILLERS.has(word.toLowerCase()));

  // Each word, and each two as one, since people write "set-up", "set up" and "setup".
  function terms(text) {
    const words = wordsIn(text);
    return [...words.map(stem), ...words.slice(1).map((word, at) => stem(words[at] + word))];
  }

  function indexed(entry) {
    const counts = {};
    for (const field of Object.keys(WEIGHTS)) {
      counts[field] = new Map();
      for (const term of [entry[field]].flat().flatMap(terms))
        counts[field].set(term, (counts[field].get(term) ?? 0) + 1);
    }
    const names = [entry.title, ...entry.words].map(wordsIn);
    const phrases = names.map((words) => (telling(words).length ? telling(words) : words).map(stem));
    return {
      ...entry,
      counts,
      phrases,
      whole: names.map((words) => words.map(stem).join("")),
      length: wordsIn(entry.text).length,
    };
  }

  // For each word asked, the terms that count as it, and how much. The last word may be unfinished.
  function asked(query) {
    const all = wordsIn(query);
    const words = telling(all).length ? telling(all) : all;
    const has = (term) => entries.filter((entry) => Object.values(entry.counts).some((field) => field.has(term)));
    return words.map((word) => {
      const at = all.indexOf(word);
      const forms = new Map(
        [word, word + (all[at + 1] ?? ""), (all[at - 1] ?? "") + word].map((form) => [stem(form), 1]),
      );
      if (at === all.length - 1 && !has(stem(word)).length) {
        for (const entry of entries) {
          for (const other of wordsIn([entry.title, ...entry.words, entry.text].join(" "))) {
            if (other.toLowerCase().startsWith(word.toLowerCase())) forms.set(stem(other), 0.8);
          }
        }
      }
      const found = new Set([...forms.keys()].flatMap(has).filter((entry) => isManual(entry) === inManual));
      return { word, forms, rarity: Math.log(1.5 + entries.length / (1 + found.size)) };
    });
  }

  const isManual = (entry) => entry.location.startsWith("manual/");

  function score(entry, words, whole) {
    let total = 0;
    let met = 0;
    for (const { forms, rarity } of words) {
      let best = 0;
      for (const [term, share] of forms) {
        const [inTitle, inWords, inText] = Object.keys(WEIGHTS).map((field) => entry.counts[field].get(term) ?? 0);
        const named = Math.max(inTitle && WEIGHTS.title, inWords && WEIGHTS.words * 0.6);
        best = Math.max(best, share * (named + (WEIGHTS.text * 2 * inText) / (inText + 0.6 + entry.length / 100)));
      }
      total += best * rarity;
      met += best && rarity;
    }
    const wanted = words.reduce((sum, { rarity }) => sum + rarity, 0);
    const rarityOf = (term) => words.find(({ forms }) => forms.has(term))?.rarity ?? 0;
    const spoken = entry.phrases.filter((phrase) => phrase.every(rarityOf));
    total += 2 * Math.max(0, ...spoken.map((phrase) => phrase.reduce((sum, term) => sum + rarityOf(term), 0)));
    if (entry.whole.includes(whole)) [total, met] = [total + 3 * wanted, wanted];
    return total * (met / wanted) * entry.weight;
  }

  // Where an excerpt starts: at the first sentence that has the most of what was asked, or part way into a long one.
  function bestStart(parts, words, most) {
    const stems = parts.map(stem);
    const starts = [
      0,
      ...parts.flatMap((part, at) => (/^[.?!]$/.test(part.trim()) && !/^\S/.test(parts[at + 1]) ? [at + 1] : [])),
    ];
    const fits = (term) => words.some(({ forms }) => forms.has(term));
    const worths = starts.map((start, at) => {
      const sentence = stems.slice(start, starts[at + 1]);
      return words.reduce((sum, { forms, rarity }) => sum + (sentence.some((term) => forms.has(term)) ? rarity : 0), 0);
    });
    const start = starts[worths.indexOf(Math.max(...worths))];
    const first = stems.slice(start).findIndex(fits);
    return first > most - 24 ? start + first - 12 : start;
  }

  function marked(text, words, most, fromTheTop) {
    const parts = split(text);
    const fits = (part) => words.some(({ forms }) => forms.has(stem(part)));
    const start = parts.length > most && !fromTheTop ? bestStart(parts, words, most) : 0;
    const escaped = (part) => part.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
    const shown = parts
      .slice(start, start + most)
      .map((part) => (fits(part) ? `<mark>${escaped(part)}</mark>` : escaped(part)));
    return `${start ? "\u2026" : ""}${shown.join("")}${start + most < parts.length ? "\u2026" : ""}`;
  }

  // The rulebook and the manual each put their own pages first.
  function answer(query) {
    const words = asked(query.slice(0, 200));
    const whole = wordsIn(query).map(stem).join("");
    const scored = entries.map((entry) => ({ entry, score: words.length && score(entry, words, whole) }));
    const abroad = ({ entry }) => Number(isManual(entry) !== inManual);
    const found = scored.filter((one) => one.score > 0).sort((a, b) => abroad(a) - abroad(b) || b.score - a.score);
    // The theme drops the text of a result that is only part of a page, so the excerpt goes with the title.
    return found.slice(0, 20).map(({ entry, score }) => {
      const isAnswer = entry.title.endsWith("?");
      const excerpt = marked(entry.text || entry.lead, words, 70, isAnswer);
      const title = `${marked(entry.title, words, 200)} <span class="excerpt">${excerpt}</span>`;
      return [{ location: entry.location, title, text: "", score, terms: {} }];
    });
  }

  // On a phone the theme pins the page while the search is open, and then puts it back where it was.
  document.addEventListener("click", (event) => {
    const link = event.target.closest?.(".md-search-result__link");
    if (link?.pathname !== location.pathname || !document.body.hasAttribute("data-md-scrolllock")) return;
    new MutationObserver((_, observer) => {
      observer.disconnect();
      document.getElementById(decodeURIComponent(link.hash.slice(1)))?.scrollIntoView();
    }).observe(document.body, { attributeFilter: ["data-md-scrolllock"] });
  });

  // The theme's messages: 0 brings the index, 1 says that it is ready, 2 brings a query and 3 the results.
  class Searcher extends EventTarget {
    postMessage({ type, data }) {
      if (type === 0) this.docs = data.docs;
      if (type === 2 && !entries.length) entries = this.docs.map(indexed);
      const reply = type === 0 ? { type: 1 } : { type: 3, data: { items: answer(data) } };
      setTimeout(() => this.dispatchEvent(new MessageEvent("message", { data: reply })));
    }
  }
  window.Worker = new Proxy(Worker, {
    construct: (Real, given) => (/workers\/search/.test(given[0]) ? new Searcher() : new Real(...given)),
  });
})();
