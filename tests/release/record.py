"""Records a release's corpus: python tests/release/record.py CHECKOUT NAME"""

import argparse
import gzip
import html
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

import cases
from playwright.sync_api import sync_playwright


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def laid_out(value, depth):
    """JSON with one entry a line, down to `depth`."""
    if not (depth and value and isinstance(value, dict | list)):
        return json.dumps(value)
    if isinstance(value, list):
        return "[\n" + ",\n".join(laid_out(one, depth - 1) for one in value) + "\n]"
    return "{\n" + ",\n".join(f"{json.dumps(key)}: {laid_out(one, depth - 1)}" for key, one in value.items()) + "\n}"


def link_to_a_game(browser, site, choices, seats, presses):
    def wait_for_a_person():
        waiting = ".play:is([data-waiting=person], [data-waiting=handover], [data-waiting=nobody])"
        page.wait_for_selector(waiting, timeout=300_000)

    with browser.new_page(reduced_motion="reduce") as page:
        page.goto(f"{site.as_uri()}/play.html")
        for name, value in choices.items():
            page.select_option(f"form [name={name}]", value)
        for number, seat in enumerate(seats):
            page.locator("form [name=seat]").nth(number).select_option(seat)
        page.click("form .main")
        for _ in range(presses):
            wait_for_a_person()
            if page.get_attribute(".play", "data-waiting") == "handover":
                page.locator(".cover .main:visible").click()
            if page.get_attribute(".play", "data-waiting") == "person":
                done = page.locator(".choices .legal.main")
                (done if done.count() else page.locator(".choices .legal")).first.click()
        wait_for_a_person()
        page.wait_for_timeout(1500)  # The address is written a moment after the move.
        return f"play.html#{page.url.partition('#')[2]}"


class Recorder:
    def __init__(self, surface, corpus, scratch):
        self.surface, self.checkout, self.corpus, self.scratch = surface, surface.PRODUCT, corpus, scratch
        manual = "\n".join(page.read_text(encoding="utf-8") for page in self.checkout.glob("docs/*.md"))
        self.shown = set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`\n]+`", manual, flags=re.DOTALL))))

    def save(self, name, value, depth):
        write(self.corpus / name, laid_out(value, depth) + "\n")

    def folder(self):
        return self.surface.workspace(self.corpus, Path(tempfile.mkdtemp(dir=self.scratch), "work"))

    def is_shown(self, name):
        """Whether the release's manual has every word of this name, as code."""
        return set(re.findall(r"\w+", name)) <= self.shown

    def rules(self):
        rules = self.corpus / "rules"
        for folder in [self.checkout / "spec", *(self.checkout / "docs/examples" / name for name in cases.EXAMPLES)]:
            shutil.copytree(folder, rules / folder.name, ignore=shutil.ignore_patterns(".*"))
        write(rules / "orchard/orchard.rules", (self.checkout / "tests/language/orchard.rules").read_bytes())
        for name, text in cases.EXTRA_RULES.items():
            write(rules / name / f"{name}.rules", text)
        for name, content in cases.OTHER_FILES.items():
            write(rules / name, content)
        for part in ("records", "reports"):
            (self.corpus / part).mkdir(exist_ok=True)

    def plans(self):
        folder = self.folder()
        for name, *options in map(str.split, cases.SAVE_PLANS):
            done = self.surface.run(folder, "verify", name, *options, "--fresh", "--save-plans")
            assert done.returncode == 0, done.stdout + done.stderr
            shutil.copytree(folder / name / "plans", self.corpus / "rules" / name / "plans")

    def verdicts(self):
        folder, found = self.folder(), {}
        for name in cases.VERIFIED:
            done = self.surface.run(folder, "verify", *name.split(), "--fresh", "--format", "json")
            found[name] = {"exit": done.returncode, "verdicts": self.surface.verdicts(self.surface.json_of(done))}
            if name in cases.LINKS:
                write(self.corpus / "reports" / f"{name}.json.gz", gzip.compress(done.stdout.encode(), mtime=0))
        self.save("verdicts.json", found, 3)

    def records(self):
        folder, records = self.folder(), self.corpus / "records"
        for name, content in cases.TYPED_RECORDS.items():
            write(records / f"{name}.txt", content)
        for number, (name, (options, typed)) in enumerate(cases.PLAYED_RECORDS.items()):
            record = folder / f"played{number}.txt"
            done = self.surface.run(
                folder, "play", name.split("/")[0], "--record", record, *options.split(), typed=typed
            )
            assert done.returncode == 0, done.stderr
            write(records / f"{name}.txt", record.read_bytes())
        for command in map(str.split, cases.SAVED_RECORDS):
            self.surface.run(folder, *command, records / command[1] / "saved")
        names = sorted(file.relative_to(records).as_posix() for file in records.rglob("*.*"))
        found = self.surface.replay_all(self.folder(), names)
        assert all(one["ok"] for one in found.values()), found
        self.save("records.json", found, 1)

    def random_game(self, game, seed):
        """Picks a move's name and then its arguments, and favours some names, so that games differ and finish."""
        dice, taste, position, moves = Random(seed), {}, game.start(), []
        while not position.is_over and len(moves) < 1500:
            by_name = {}
            for move in sorted(position.moves()):
                by_name.setdefault(move.split()[0], []).append(move)
            weights = [taste.setdefault(name, dice.choice([1, 3, 9])) for name in by_name]
            moves.append(dice.choice(dice.choices(list(by_name.values()), weights)[0]))
            try:
                position = position.play(moves[-1])
            except self.surface.RuleFault:
                return "fault", moves
        return position.ended_by and f"{position.ended_by}{', shared' if len(position.winners) > 1 else ''}", moves

    def games(self):
        """Of many games, the shortest with each ending, unless it is long."""
        found = {}
        for variant in cases.VARIANTS:
            game = self.surface.game_for(self.corpus, variant)
            tries = sorted((self.random_game(game, f"{variant} {n}") for n in range(30)), key=lambda one: -len(one[1]))
            kept = {ending: moves for ending, moves in tries if ending}
            assert kept, f"no game of {variant} finished"
            longest = max(400, min(map(len, kept.values())))
            kept = {ending: moves for ending, moves in kept.items() if len(moves) <= longest}
            found[variant] = {name: self.surface.trace(game, moves) for name, moves in sorted(kept.items())}
        self.save("games.json", found, 4)

    def outputs(self):
        surface = self.surface
        tables = surface.run_each(self.folder(), cases.ODDS, "--format", "json")
        self.save("odds.json", {command: surface.odds(done) for command, done in tables.items()}, 2)
        groups = surface.json_outputs(self.folder(), cases.JSON_OUTPUTS)
        for group in groups.values():
            group["fields"] = {path: types for path, types in group["fields"].items() if self.is_shown(path)}
        self.save("json.json", groups, 3)
        self.save("csv.json", surface.csv_headings(self.folder(), cases.CSV_OUTPUTS), 1)

    def interfaces(self):
        surface, folder = self.surface, self.folder()
        self.save("commands.json", surface.command_line(folder), 3)
        api = surface.python_api(self.corpus)
        self.save("api.json", {name: api[name] for name in api if self.is_shown(name.partition(".")[2])}, 1)
        self.save("openspiel.json", surface.openspiel(folder), 1)
        self.save("exits.json", surface.endings(folder, cases.EXITS), 1)
        page = (self.checkout / "docs/errors.md").read_text(encoding="utf-8")
        self.save("codes.json", surface.listed_codes(page), 1)

    def links(self):
        """Those of examples, and those that the page's address shows in a game."""
        folder, found = self.folder(), {}
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for name, games in cases.LINKS.items():
                site = self.surface.build_site(folder, name)
                pages = " ".join(page.read_text(encoding="utf-8") for page in sorted(site.rglob("*.html")))
                links = [*dict.fromkeys(map(html.unescape, re.findall(r'play\.html#[^"]*moves=[^"]*', pages)))]
                links = links[:: len(links) // 6 + 1]
                links += (link_to_a_game(browser, site, *game) for game in games)
                found[name] = {link: self.surface.game_behind(browser, site, link) for link in links}
        self.save("links.json", found, 2)

    PARTS = (rules, plans, verdicts, records, games, outputs, interfaces, links)


def main():
    parser = argparse.ArgumentParser(description="Record what a release does, as a corpus beside this script.")
    parser.add_argument("checkout", type=Path, help="a checkout of the release")
    parser.add_argument("name", help="the new corpus's folder, such as the release's commit")
    asked = parser.parse_args()
    corpus, checkout = Path(__file__).resolve().parent / asked.name, asked.checkout.resolve()
    if corpus.exists():
        parser.error(f"{corpus} exists, and a corpus is never recorded again")
    if not (checkout / "fuzznet_rules").is_dir():
        parser.error(f"{checkout} is not a checkout of fuzznet")
    sys.path.insert(0, str(checkout))
    import surface

    assert checkout == surface.PRODUCT, f"fuzznet was imported from {surface.PRODUCT}"
    with tempfile.TemporaryDirectory() as scratch:
        recorder = Recorder(surface, Path(scratch, "corpus"), scratch)
        for part in Recorder.PARTS:
            print(part.__name__, file=sys.stderr)
            part(recorder)
        shutil.copytree(recorder.corpus, corpus)


if __name__ == "__main__":
    main()
