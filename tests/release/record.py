"""Records a release's corpus: python tests/release/record.py CHECKOUT NAME"""

import argparse
import ast
import gzip
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

import cases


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


class Recorder:
    def __init__(self, surface, corpus, scratch):
        self.surface, self.checkout, self.corpus, self.scratch = surface, surface.PRODUCT, corpus, scratch

    def save(self, name, value, depth):
        write(self.corpus / name, laid_out(value, depth) + "\n")

    def folder(self):
        return self.surface.workspace(self.corpus, Path(tempfile.mkdtemp(dir=self.scratch), "work"))

    def rules(self):
        for folder in [self.checkout / "spec", *sorted(self.checkout.glob("docs/examples/*"))]:
            for file in folder.glob("*.rules"):
                write(self.corpus / "rules" / folder.name / file.name, file.read_bytes())
        orchard = (self.checkout / "tests/language/orchard.rules").read_text(encoding="utf-8")
        write(self.corpus / "rules/orchard/orchard.rules", orchard)
        for old, new in cases.ORCHARD_EDITS:
            orchard = orchard.replace(old, new)
        for name, text in {**cases.EXTRA_RULES, "orchard_edited": orchard}.items():
            write(self.corpus / "rules" / name / f"{name}.rules", text)
        for part in ("records", "reports"):
            (self.corpus / part).mkdir(exist_ok=True)

    def verdicts(self):
        folder, found = self.folder(), {}
        names = {one.name for one in (self.corpus / "rules").iterdir()} - {*cases.INVALID_RULES, "orchard_edited"}
        for name in sorted(names):
            done = self.surface.run(folder, "verify", name, "--fresh", "--format", "json")
            found[name] = {"exit": done.returncode, "verdicts": self.surface.verdicts(self.surface.json_of(done))}
            write(self.corpus / "reports" / f"{name}.json.gz", gzip.compress(done.stdout.encode(), mtime=0))
        self.save("verdicts.json", found, 3)

    def records(self):
        folder, records = self.folder(), self.corpus / "records"
        for name, content in cases.TYPED_RECORDS.items():
            write(records / f"{name}.txt", content)
        for name, content in cases.BAD_RECORDS.items():
            write(records / "bad" / f"{name}.txt", content)
        for number, (name, (options, typed)) in enumerate(cases.PLAYED_RECORDS.items()):
            record = folder / f"played{number}.txt"
            done = self.surface.run(
                folder, "play", name.split("/")[0], "--record", record, *options.split(), typed=typed
            )
            assert done.returncode == 0, done.stderr
            write(records / f"{name}.txt", record.read_bytes())
        for name in cases.SAVE_FAILURES:
            self.surface.run(folder, "verify", name, "--fresh", "--save-failures", f"failed-{name}")
            shutil.copytree(folder / f"failed-{name}", records / name / "failures", dirs_exist_ok=True)
        names = sorted(file.relative_to(records).as_posix() for file in records.rglob("*.*"))
        readable = [name for name in names if not name.startswith("bad/")]
        self.save("records.json", self.surface.replay_all(self.folder(), readable), 1)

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
        return position.ended_by and f"{position.ended_by}{', shared' * (len(position.winners) > 1)}", moves

    def games(self):
        """Of many games, the shortest with each ending, unless it is long. Of a short game, the longest too."""
        found = {}
        for variant in cases.VARIANTS:
            game = self.surface.game_for(self.corpus, variant)
            tries = sorted((self.random_game(game, f"{variant} {n}") for n in range(30)), key=lambda one: -len(one[1]))
            kept = {ending: moves for ending, moves in tries if ending}
            assert kept, f"no game of {variant} finished"
            longest = max(400, min(map(len, kept.values())))
            kept = {ending: moves for ending, moves in kept.items() if len(moves) <= longest}
            if len(tries[0][1]) < 150:
                kept["longest"] = tries[0][1]
            found[variant] = {name: self.surface.trace(game, moves) for name, moves in sorted(kept.items())}
        self.save("games.json", found, 4)

    def outputs(self):
        surface = self.surface
        self.save("odds.json", {command: surface.odds(self.folder(), command) for command in cases.ODDS}, 2)
        groups = {name: surface.json_outputs(self.folder(), group) for name, group in cases.JSON_OUTPUTS.items()}
        self.save("json.json", groups, 3)
        self.save("csv.json", {one: surface.csv_headings(self.folder(), one) for one in cases.CSV_OUTPUTS}, 1)

    def interfaces(self):
        surface, folder = self.surface, self.folder()
        self.save("commands.json", surface.command_line(folder), 3)
        self.save("api.json", surface.python_api(self.corpus), 1)
        self.save("openspiel.json", surface.openspiel(folder), 1)
        exits = [{"command": one, **surface.ending(surface.run(folder, *one.split()))} for one in cases.EXITS]
        self.save("exits.json", exits, 1)

    def diagnostics(self):
        """mistakes.txt has what the release said. The edits that it said it about are in a table of its tests."""
        tests, table = self.checkout / "tests/language", {}
        for node in ast.parse((tests / "test_mistakes.py").read_text(encoding="utf-8")).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in ("TERM", "MISTAKES"):
                exec(ast.unparse(node), table)
        self.save("mistakes.json", {name: edits for name, (_, *edits) in table["MISTAKES"].items()}, 1)
        write(self.corpus / "mistakes.txt", (tests / "mistakes.txt").read_bytes())
        page = (self.checkout / "docs/errors.md").read_text(encoding="utf-8")
        self.save("codes.json", self.surface.listed_codes(page), 1)

    def sites(self):
        folder, found = self.folder(), {}
        for name, verified in json.loads((self.corpus / "verdicts.json").read_bytes()).items():
            site = self.surface.build_site(folder, name, f"reports/{name}.json", draft=verified["exit"] != 0)
            found[name] = {
                page: [one for one, tag in tags.items() if re.fullmatch(r"h\d", tag) or re.match("rule-|example-", one)]
                for page, tags in self.surface.anchors(site).items()
            }
            for file in (self.surface.MANIFEST, "search/search_index.json", "faq.html") if name == "orchard" else ():
                write(self.corpus / "old_site" / file, (site / file).read_bytes())
        self.save("anchors.json", found, 2)

    PARTS = (rules, verdicts, records, games, outputs, interfaces, diagnostics, sites)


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
