// What every seat is told beside the moves: that some were taken back, or that a seat changed hands. game/records/notices.py
// has the same words and lines.
// Undo, Back, an older link and a second tab all take moves back. So none of them is watched: the browser remembers how
// the game last stood, and a notice comes from comparing the game with that.
class Notices {
  // The moves of a link, and the notices that stand among them.
  static read(lines) {
    const [moves, found] = [[], []];
    for (const line of lines) {
      const [, words, undone = ""] = line.match(/^# told to all: (.+?)(?: \(undone: (.*)\))?$/) ?? [];
      if (words) found.push({ after: moves.length, words, undone });
      else moves.push(line);
    }
    return { moves, found };
  }

  // `name` tells this game from every other, and `fields` gives those of its address.
  constructor(game, list, name, fields) {
    Object.assign(this, { game, list, fields, memory: new GameMemory(name) });
  }

  // Looking at an earlier position takes nothing back for good, until the game goes on from there.
  open(people) {
    const { isBehind, standing } = this.compare(people);
    if (!isBehind) this.memory.write(standing);
  }

  // After the game or its seats have changed. `people` are the seats that no bot plays.
  keep(people) {
    this.memory.write(this.compare(people).standing);
  }

  // Adds the notices that the browser remembers, and those that the difference calls for.
  compare(people) {
    const steps = this.game.steps.slice(1).map(({ seat, text }) => [seat, text]);
    const last = this.memory.read() ?? { steps, people, notices: [], answered: 0 };
    const differs = last.steps.findIndex(([, text], at) => text !== steps[at]?.[1]);
    const shared = differs < 0 ? last.steps.length : differs;
    const undone = last.steps.slice(shared);

    for (const notice of this.list) notice.after = Math.min(notice.after, steps.length);
    const unmatched = [...this.list];
    const add = (notice) => {
      const at = unmatched.findIndex(({ words, undone }) => words === notice.words && undone === notice.undone);
      at < 0 ? this.list.push(notice) : unmatched.splice(at, 1);
    };
    for (const notice of last.notices) add({ ...notice, after: Math.min(notice.after, shared) });

    // An address can lag behind bots and chance, who will make the same moves again.
    const isLagging = shared === steps.length && !undone.some(([seat]) => last.people.includes(seat));
    const isUndone = undone.length > 0 && !isLagging && people.length + last.people.length > 0;
    const isToldAlready = unmatched.some((notice) => notice.undone && notice.after <= shared);
    const answered = Math.max(last.answered, Notices.answered(last.steps));
    // Whether a move showed something can itself be a secret.
    if (isUndone && !isToldAlready && (this.game.hasSecrets || shared < answered))
      this.list.push(Notices.takenBack(shared, undone));

    const handovers = this.game.hasSecrets ? Notices.handovers(last.people, people) : [];
    for (const words of handovers) add({ after: steps.length, words, undone: "" });
    this.list.sort((one, other) => one.after - other.after);
    const kept = Math.max(Math.min(answered, shared), ...this.list.map((notice) => notice.after));
    return {
      isBehind: undone.length > 0 && !handovers.length,
      standing: {
        steps,
        people,
        notices: this.list,
        answered: kept,
        fields: this.fields(),
        isOver: !this.game.legal.length,
      },
    };
  }

  // How many steps, from the first, are chance's or are followed by chance's or another seat's.
  static answered(steps) {
    return steps.findLastIndex(([seat]) => !seat || seat !== steps.at(-1)[0]) + 1;
  }

  static takenBack(after, steps) {
    const [[seat], more] = [steps[0], steps.length - 1];
    const rest = more ? `and the ${more > 1 ? more : "one"} after it were taken back. They` : "was taken back. It";
    const words = `${seat ? `Seat ${seat}` : "Chance"}'s move ${after + 1} ${rest} may have shown something.`;
    return { after, words, undone: steps.map(([, text]) => text).join("; ") };
  }

  // The words for each change of who plays that lets somebody see more.
  static handovers(before, people) {
    if (before.length && !people.length) return ["Bots took over every seat, which showed every secret."];
    return people
      .filter((seat) => !before.includes(seat))
      .map((seat) => `A person took over seat ${seat} from a bot, and can see what it sees.`);
  }

  // The game as a link and a record hold it.
  lines() {
    return Notices.written(this.game.moves, this.list);
  }

  static written(lines, notices) {
    for (const { after, words, undone } of notices.toReversed())
      lines.splice(after, 0, `# told to all: ${words}${undone ? ` (undone: ${undone})` : ""}`);
    return lines;
  }

  // The words of the notices that came after the move of that number.
  since(number) {
    return this.list
      .filter(({ after }) => after >= number)
      .map(({ words }) => words)
      .join("\n");
  }
}

// How a game last stood in this browser, in whichever tab. Where the browser stores nothing, it lasts as long as the page.
class GameMemory {
  static PREFIX = "fuzznet-game:";
  static MOST_GAMES = 20;
  static unstored = new Map();

  constructor(name) {
    this.key = GameMemory.PREFIX + name;
    for (const { key } of GameMemory.all()
      .filter(({ key }) => key !== this.key)
      .slice(GameMemory.MOST_GAMES - 1))
      localStorage.removeItem(key);
  }

  // The games of every site that shares this storage, with the newest first.
  static all() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(GameMemory.PREFIX));
      return keys.map((key) => ({ ...JSON.parse(localStorage[key]), key })).sort((one, other) => other.time - one.time);
    } catch {
      return []; // The browser stores nothing, or an entry is damaged.
    }
  }

  read() {
    try {
      return JSON.parse(GameMemory.unstored.get(this.key) ?? localStorage.getItem(this.key));
    } catch {
      return null;
    }
  }

  write(standing) {
    const text = JSON.stringify({ ...standing, time: Date.now() });
    try {
      localStorage.setItem(this.key, text);
      GameMemory.unstored.delete(this.key);
    } catch {
      GameMemory.unstored.set(this.key, text);
    }
  }
}
