"""Stored results: a remembered report is the one that a fresh run would give."""

import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify import dispatch, memory
from fuzznet_rules.verify.moved_lines import Unsure, anchors_of
from fuzznet_rules.verify.mutation.edits import all_edits
from fuzznet_rules.verify.options import Effort, Options
from fuzznet_rules.verify.outlines import Outlines
from fuzznet_rules.verify.run import verify

LITTLE = Effort(
    wandering=100, searching=0, positions=0, samples=1, property_games=0, shortening=0, unrolled=0, lemmas=0, plans=0
)
FILES = {
    "1_play.rules": """language 1
game "Climb"
players 2
> Climb by the worth of a card.
kind Card from "cards.csv" with worth: 1 to 3
setting summit: 4 to 8 = 6
state rung: 0 to 9
state stride: 1 to 3 = 1
turn:
    choose:
        climb(card in Card) "{me} climbs":
            > Not too far.
            require card.worth != 3 else "that is too far"
            rung = min(rung + card.worth, 9)
            if stride == 3: rung += 5
        rest: stride = min(stride * stride, 3)
end arrival "The top" at once when rung >= summit
score height = rung
""",
    "2_claims.rules": """let limit = 3
always low "It stays low":
    rung + stride <= limit
possible high "It gets to {line}":
    for each file in {1}, line in {2}
    rung == file * line
example "One step":
    play climb Short
    expect rung == 1
example "A wrong sum":
    play climb Long
    expect rung + stride == 7
example "No jumping":
    refuse jump
""",
    "3_editions.rules": """edition standard:
    never idle "Never past the top": rung > 9
edition steep extends standard:
    replace state stride: 1 to 2 = 1
    action jump: rung = 0
    always bounded "Within {summit} and two":
        only in steep
        game_over or rung < summit
""",
    "cards.csv": "name,worth\nShort,1\nLong,2\nHuge,3\n",
}


class Folder:
    def __init__(self, path, worked):
        self.path, self.store, self._worked = path / "rules", path / "store", worked

    def write(self, files):
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir()
        for name, text in files.items():
            (self.path / name).write_text(text, encoding="utf-8")
        return read_rules(self.path)

    def options(self, **more):
        return replace(Options(jobs=0, effort=LITTLE, store=self.store, plans=self.path / "plans"), **more)

    def verify(self, **more):
        """The report, and what had to be worked out for it."""
        self._worked.clear()
        return verify(read_rules(self.path), self.options(**more)), set(self._worked)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    worked, work = [], dispatch._Work.__call__

    def noted(self, job):
        worked.append(job.variant.edition if job.variant else "examples")
        return work(self, job)

    monkeypatch.setattr(dispatch._Work, "__call__", noted)
    monkeypatch.setenv("FUZZNET_ENGINE", "python")
    (made := Folder(tmp_path, worked)).write(FILES)
    return made


EVERYTHING = {"examples", "standard", "steep"}


def edited(old, new, files=FILES):
    assert sum(text.count(old) for text in files.values()) == 1, old
    return {name: text.replace(old, new) for name, text in files.items()}


def with_lines_moved(files, chance):
    """Adds prose, comments and blank lines, and renames the files."""
    moved = {}
    for name, text in files.items():
        if name.endswith(".rules"):
            extras = ["", "\n", "# A comment\n"]
            lines = (
                chance.choice(extras if line[0] == " " else [*extras, "> Prose, {1 + 1}.\n", "> Prose.\n\n"]) + line
                for line in text.splitlines(keepends=True)[name.startswith("1") :]
            )
            name, text = f"{name[0]}{chance.choice('abc')}.rules", "language 1\n" + "".join(lines)
        moved[name] = text
    return moved


def changes(rules):
    """Edits that may or may not change a report: to play, and to every number, string, line and cell."""
    for edit in all_edits(rules):
        yield {Path(one.path).name: one.text for one in edit.applied_to(rules.sources)}
    for name, text in FILES.items():
        for pattern, new in (
            (r"\d+", lambda old: str(int(old) + 1)),
            (r'(?<=[a-z] )"[^"]+"', lambda old: f'"So: {old[1:]}'),
            (r" [+*] ", str.strip),
            (r"(?m)^.*\n", lambda _: ""),
            (r"(?m)^( *)\w.*: (?=rung)", lambda old: f"{old}\n{' ' * (len(old) - len(old.lstrip()) + 4)}"),
        ):
            for found in re.finditer(pattern, text):
                yield FILES | {name: text[: found.start()] + new(found[0]) + text[found.end() :]}
    declarations = re.split(r"(?m)^(?=\w)", FILES["2_claims.rules"])[1:]
    for at, one in enumerate(declarations):
        others = "".join(declarations[:at] + declarations[at + 1 :])
        yield FILES | {"2_claims.rules": one + others}
        yield FILES | {"2_claims.rules": others, "1_play.rules": FILES["1_play.rules"] + one}
    yield edited("edition steep", "edition third extends standard:\n    let other = 1\nedition steep")
    yield edited("action jump", "action leap")


def recalled(rules, options):
    stored = memory.Memory(rules, options)
    parts = {one: stored.variant(one) for one in variants(rules)}
    return {one: part for one, part in parts.items() if part}, [*filter(None, map(stored.example, rules.scenarios()))]


@pytest.mark.slow
def test_whatever_is_remembered_after_an_edit_is_what_a_fresh_run_finds(folder):
    chance, (report, _) = random.Random(22), folder.verify()
    assert any(re.search(r"1_play.rules:15:\d+", line) for one in report.results for line in one.details)
    assert report.warnings and {one.passed for one in report.examples} == {True, False}
    compared = 0
    for files in list(changes(read_rules(folder.path))):
        try:
            rules = folder.write(with_lines_moved(files, chance))
        except RulesError:
            continue
        parts, examples = recalled(rules, folder.options())
        if examples:
            results = list(dispatch.run_examples(rules))
            assert all(one in results for one in examples), files
        for variant, part in parts.items():
            *_, fresh = dispatch.updates(rules, [variant], folder.options(store=None, players=0))
            for result in part.results:
                result.record = None
            assert part == fresh.found, files
            compared += 1
    assert compared > 30


def test_prose_comments_and_file_names_cost_nothing_and_places_follow(folder):
    folder.verify()
    folder.write(with_lines_moved(FILES, random.Random(1)))
    remembered, worked = folder.verify()
    shutil.rmtree(folder.store)
    assert (worked, (remembered, EVERYTHING)) == (set(), folder.verify())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("stride: 1 to 2", "stride: 1 to 4", {"steep"}),
        ("file * line", "file + line", {"standard", "steep"}),
        ("expect rung == 1", "expect rung == 2", {"examples"}),
        ('top": rung', 'top":\n        rung', {"standard", "steep"}),  # Which of the two lines would a result name?
        ("Long,2", "Long,1", EVERYTHING),
    ],
)
def test_only_what_an_edit_reaches_is_verified_again(folder, old, new, again):
    folder.verify()
    folder.write(edited(old, new))
    assert folder.verify()[1] == again


def test_the_key_has_the_options_the_plans_and_the_tools(folder, monkeypatch):
    def is_remembered(**more):
        return bool(recalled(read_rules(folder.path), folder.options(**more))[0])

    folder.verify(edition="steep")
    assert is_remembered(jobs=3, time_limit=9, fail_fast=True, read_only=True)
    for more in ({"seed": 1}, {"effort": LITTLE.times(2)}, {"claims": ("low",)}, {"save_plans": True}, {"store": None}):
        assert not is_remembered(**more), more
    rules = read_rules(folder.path)
    assert not memory.Memory(rules, folder.options()).variant(*variants(rules, "steep", 2, {"summit": "5"}))
    for name, value in (("CODE_DIGEST", ""), ("tool_versions", dict), ("why_not_native", lambda: None)):
        with monkeypatch.context() as patch:
            patch.setattr(memory, name, value)
            assert not is_remembered(), name
    assert is_remembered()
    (folder.path / "plans").mkdir()
    (folder.path / "plans/standard-2.json").write_text("{}")
    assert not is_remembered()


@pytest.mark.parametrize(
    ("old", "new"), [("count(stock) == 2", "first_round"), ("count(stock) == 2", "top(stock) == a")]
)
def test_an_example_counts_where_it_changes_how_the_game_is_laid_out(write_rules, old, new):
    def digests(text):
        rules = read_rules(write_rules(text))
        return [one.digest for one in Outlines(rules).of_edition(rules.edition(None))]

    text = 'kind Card: a, b\nstate stock: pile of Card = Card\nturn: choose wait\nexample "E":\n    expect ' + old
    assert digests(text) == digests(text.replace("== 2", "== 1")) != digests(text.replace(old, new))


@pytest.mark.parametrize("reason", ["see line 7", "somewhere in {path}", "at {path}:99", "at {path}:7:2"])
def test_a_place_that_cannot_be_tied_to_the_rules_is_not_guessed_at(folder, reason):
    rules = read_rules(folder.path)
    outlines, path = Outlines(rules).of_edition(rules.edition(None)), rules.sources[0].path
    assert anchors_of({"reason": f"at {path}:7:1"}, rules.sources, outlines)
    with pytest.raises(Unsure):
        anchors_of({"reason": reason.format(path=path)}, rules.sources, outlines)


def test_words_in_the_rules_that_look_like_a_place_are_not_moved(folder):
    files = edited("that is too far", f"{folder.path / '1_play.rules'}:7:1")
    files = edited("climb Long", "climb Huge", files)
    folder.write(files)
    before, _ = folder.verify(edition="standard")
    folder.write(edited("players 2\n", "players 2\n\n", files))
    assert folder.verify(edition="standard")[0].examples[1].reason == before.examples[1].reason


def test_a_damaged_entry_matches_nothing(folder):
    report, _ = folder.verify()
    for path in (folder.store / "results").iterdir():
        path.write_text(path.read_text().replace('"players": 2', '"players": 3'))
    assert folder.verify()[1] == EVERYTHING
    for number, path in enumerate(sorted((folder.store / "results").iterdir())):
        path.write_bytes([b"", b"\xff\n", path.read_bytes()[:-9]][number % 3])
    again, worked = folder.verify()
    assert (worked, again.examples) == (EVERYTHING, report.examples)


def test_records_are_written_again_or_else_not_named(folder):
    report, _ = folder.verify(edition="steep")
    records = {Path(one.record): Path(one.record).read_text() for one in report.results if one.record}
    shutil.rmtree(folder.store / "games")
    unsaved, worked = folder.verify(edition="steep", read_only=True)
    assert not (worked or (folder.store / "games").exists() or any(one.record for one in unsaved.results))
    assert folder.verify(edition="steep") == (report, set())
    assert records and records == {path: path.read_text() for path in records}


def test_a_variant_that_was_stopped_is_not_stored(folder):
    assert folder.verify(claims=("low",), fail_fast=True)[0].stopped
    assert folder.verify(claims=("low",))[1] == {"standard", "steep"}


def test_what_a_larger_budget_finds_is_not_hidden_by_an_earlier_result(folder):
    def verdict(effort):
        return folder.verify(edition="steep", claims=("high",), effort=effort)[0].results[0].verdict

    idle = replace(LITTLE, wandering=0)
    assert [verdict(idle), verdict(LITTLE), verdict(idle)] == ["unknown", "witnessed", "witnessed"]


def test_the_store_keeps_only_so_many(folder, monkeypatch):
    monkeypatch.setattr(memory, "_VERSIONS_KEPT", 1)
    folder.write({"game.rules": 'language 1\ngame "G"\nplayers 2\nturn: choose wait\n'})
    for seed in range(3):
        folder.verify(seed=seed)
    assert len(list((folder.store / "results").iterdir())) == 1
    assert not folder.verify(seed=2)[1]
