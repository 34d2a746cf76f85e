"""Holds fuzznet to its two promises about each pinned release. See README.md before changing anything here."""

import json
import re
import shutil
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Effort, Options
from fuzznet_rules.verify.progress.hints import PlanBook, check_plans_can_be_saved, plans_path
from fuzznet_rules.verify.run import verify
from tests.release import surface
from tests.release.corrections import CORRECTIONS, GONE, UPGRADES

HERE = Path(__file__).parent
RELEASES = sorted(file.parent.name for file in HERE.glob("*/games.json"))
STRENGTH = {"unknown": 0, "tested": 1}
"""Every other verdict is final."""


@cache
def pinned(release, file):
    """What the release did, with its corrections made."""
    data = json.loads((HERE / release / file).read_bytes())
    for correction in CORRECTIONS:
        if (correction.release, correction.file) == (release, file):
            *route, last = correction.path
            holder = data
            for key in route:
                holder = holder[key]
            assert holder[last] == correction.was, f"this is not what the release did: {correction}"
            assert correction.reason.strip(), f"this needs a reason: {correction}"
            if correction.now is GONE:
                del holder[last]
            else:
                holder[last] = correction.now
    return data


def releases_with(file):
    return pytest.mark.parametrize("release", [one for one in RELEASES if (HERE / one / file).exists()])


def each(file):
    """One test for each entry of a file, in each release that has the file."""
    releases = [one for one in RELEASES if (HERE / one / file).exists()]
    return pytest.mark.parametrize(("release", "key"), [(one, key) for one in releases for key in pinned(one, file)])


def each_path(pattern):
    paths = [path.relative_to(HERE) for path in sorted(HERE.glob(f"*/{pattern}"))]
    return pytest.mark.parametrize(("release", "key"), [(path.parts[0], path.parts[2]) for path in paths])


@pytest.fixture
def folder(release, tmp_path):
    return surface.workspace(HERE / release, tmp_path / "work")


@pytest.fixture
def upgraded(release, folder):
    for step in (one for one in UPGRADES if one.release == release):
        text = (folder / step.file).read_text(encoding="utf-8")
        assert text.count(step.was) == 1, step
        (folder / step.file).write_text(text.replace(step.was, step.now), encoding="utf-8")
    return folder


def test_the_changelog_gives_each_upgrade_step(root):
    changelog = (root / "CHANGELOG.md").read_text(encoding="utf-8")
    lines = [line.strip() for step in UPGRADES for line in f"{step.was}\n{step.now}".splitlines()]
    assert [line for line in lines if line not in changelog] == []


def test_the_releases_are_pinned_and_each_correction_belongs_to_a_corpus():
    assert {"2bbf407", "d9d6682"} <= set(RELEASES)
    assert [one for one in CORRECTIONS if not (HERE / one.release / one.file).is_file()] == []


# Programs and rule files that follow the manual keep working.


@each("games.json")
def test_games_play_as_they_did(release, key):
    game = surface.game_for(HERE / release, key)
    assert [game.edition, str(game.players)] == key.split()[1:3]
    for name, then in pinned(release, "games.json")[key].items():
        now = surface.trace(game, [step.partition("|")[2] for step in then["steps"]])
        for number, (old, new) in enumerate(zip(then["steps"], now["steps"], strict=False), 1):
            assert new == old, f"{key}, game `{name}`, before move {number} (mover, count, digest, scores|move)"
        where = f"{key}, game `{name}`, at move {len(now['steps'])}"
        assert (now["end"], len(now["steps"])) == (then["end"], len(then["steps"])), where


def keeps(old, new):
    """Each is a verdict and an outcome."""
    (was, went), (verdict, outcome) = old.split(), new.split()
    stronger = STRENGTH.get(verdict, 2) > STRENGTH.get(was, 2) and verdict != "left_out"
    return (verdict == was or stronger) and (outcome == went or (stronger and went == "undecided"))


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("unknown undecided", "tested undecided", True),
        ("tested met", "proved met", True),
        ("tested undecided", "refuted failed", True),
        ("tested met", "refuted failed", False),
        ("tested undecided", "unknown undecided", False),
        ("proved met", "tested met", False),
        ("refuted met", "proved met", False),
        ("unknown undecided", "left_out met", False),
        ("passed met", "broken failed", False),
    ],
)
def test_what_counts_as_keeping_a_verdict(old, new, kept):
    assert keeps(old, new) is kept


@pytest.mark.slow
@releases_with("verdicts.json")
def test_verdicts_only_get_stronger(release, upgraded):
    pins = pinned(release, "verdicts.json")
    runs = surface.run_each(upgraded, [f"verify {name}" for name in pins], "--fresh", "--format", "json")
    runs = dict(zip(pins, runs.values(), strict=True))
    for name, then in pins.items():
        now = surface.verdicts(surface.json_of(runs[name]))
        broken = [
            f"{name}: {claim} ({variant}) was {old}, and is {new or 'gone'}"
            for claim, cells in then["verdicts"].items()
            for variant, old in cells.items()
            if not (new := now.get(claim, {}).get(variant)) or not keeps(old, new)
        ]
        assert not broken, "\n".join(broken)
        outcomes = {cell.split()[1] for cells in now.values() for cell in cells.values()}
        by_outcomes = 1 if "failed" in outcomes else 3 if "undecided" in outcomes else 0
        assert runs[name].returncode == (by_outcomes if then["exit"] == 3 else then["exit"]), name


@pytest.mark.slow
@releases_with("odds.json")
def test_odds_are_exactly_the_same(release, folder):
    then = pinned(release, "odds.json")
    runs = surface.run_each(folder, then, "--format", "json")
    assert {command: surface.odds(done) for command, done in runs.items()} == then


@pytest.mark.slow
@releases_with("json.json")
def test_json_fields_keep_their_types(release, folder):
    """A field that was only ever seen empty has no known type."""
    pins = pinned(release, "json.json")
    outputs = surface.json_outputs(folder, {group: list(then["exits"]) for group, then in pins.items()})
    for group, then in pins.items():
        now = outputs[group]
        changed = [
            f"{group}: {path} was {' or '.join(old)}, and is {' or '.join(new) or 'gone'}"
            for path, old in then["fields"].items()
            if not (new := now["fields"].get(path, []))
            or (old != ["null"] and not set(old) - {"null"} <= set(new) <= set(old))
        ]
        assert not changed, "\n".join(changed)
        assert (now["exits"], now["formats"]) == (then["exits"], then["formats"])


@releases_with("csv.json")
def test_csv_headings_keep_their_places(release, folder):
    then = pinned(release, "csv.json")
    now = surface.csv_headings(folder, then)
    assert {command: now[command][: len(then[command])] for command in then} == then


@releases_with("commands.json")
def test_commands_keep_their_arguments_flags_and_choices(release, tmp_path):
    then = pinned(release, "commands.json")
    now = surface.command_line(tmp_path, then)
    assert list(now) == list(then)
    for command, old in then.items():
        arguments, flags = now[command]["arguments"], now[command]["flags"]
        assert len(arguments) >= len(old["arguments"]), command
        assert arguments.count("required") <= old["arguments"].count("required"), command
        for flag, takes in old["flags"].items():
            where = f"fuzznet {command} {flag}"
            assert flag in flags, where
            if isinstance(takes, list):
                assert set(takes) <= set(flags[flag]), where
            else:
                assert flags[flag] == takes, where


@releases_with("exits.json")
def test_exit_codes_and_the_commands_own_error_codes(release, folder):
    then = pinned(release, "exits.json")
    assert surface.endings(folder, then) == then


@releases_with("api.json")
def test_the_python_api_keeps_its_names_and_signatures(release):
    now = surface.python_api(HERE / release)
    for name, old in pinned(release, "api.json").items():
        assert name in now
        if isinstance(old, list):
            assert now[name][: len(old)] == old, name
            added = now[name][len(old) :]
            assert [one for one, kind, default in added if default == "required" and "VAR" not in kind] == [], name
        else:
            assert now[name] == old, name


@pytest.mark.skipif(not find_spec("pyspiel"), reason="OpenSpiel is not installed")
@releases_with("openspiel.json")
def test_the_openspiel_game_registers_with_its_parameters(release, folder):
    then, now = pinned(release, "openspiel.json"), surface.openspiel(folder)
    assert {name: now["parameters"].get(name) for name in then["parameters"]} == then["parameters"]
    assert now["game"] == then["game"]


@releases_with("codes.json")
def test_every_code_is_still_listed(release, root):
    listed = surface.listed_codes((root / "docs" / "errors.md").read_text(encoding="utf-8"))
    assert [code for code in pinned(release, "codes.json") if code not in listed] == []


# What users stored opens whole.


@releases_with("records.json")
def test_records_replay_as_they_did(release, folder):
    then = pinned(release, "records.json")
    assert surface.replay_all(folder, then) == then


@each_path("rules/*/plans")
def test_every_saved_plan_is_read_and_may_be_replaced(release, key, folder):
    plans = folder / key / "plans"
    by_path = {plans_path(plans, variant): variant for variant in variants(read_rules(plans.parent))}
    for path in plans.iterdir():
        variant = by_path[path]
        saved, book = json.loads(path.read_bytes()), PlanBook(None, plans, variant)
        assert saved["proofs"]
        for label, cases in saved["proofs"].items():
            for case, (places, unused) in cases.items():
                hint = book.hinted(label, int(case))
                assert json.loads(json.dumps(hint.plans)) == [saved["plans"][place] for place in places]
                assert hint.unused == set(saved["unused"][unused])
        check_plans_can_be_saved(plans, variant)


@pytest.mark.slow
@each_path("rules/*/plans")
def test_saved_plans_still_spare_the_search(release, key, upgraded):
    """A proof may find one plan for itself here. `passing` needs more, which shows that the saved ones are used."""
    rules = read_rules(path := upgraded / key)
    variant = next(one for one in variants(rules) if plans_path(path / "plans", one).exists())
    proofs = json.loads(plans_path(path / "plans", variant).read_bytes())["proofs"]
    claims = tuple(dict.fromkeys(label.split()[0] for label in proofs))

    def verdicts(plans):
        effort = Effort(plans=1, property_games=0, samples=1, searching=100_000)
        asked = Options(variant.edition, variant.players, claims=claims, jobs=0, effort=effort, plans=plans)
        return {result.verdict for result in verify(rules, asked).results}

    assert verdicts(path / "plans") == {"proved"}
    assert key != "passing" or "proved" not in verdicts(None)


@pytest.mark.slow
@each("links.json")
def test_play_links_open_whole(release, key, folder, browser):
    site, then = surface.build_site(folder, key), pinned(release, "links.json")[key]
    assert {link: surface.game_behind(browser, site, link) for link in then} == then


@pytest.mark.slow
@pytest.mark.parametrize("key", ["orchard", "wrong"])
@pytest.mark.parametrize("release", ["2bbf407"])
def test_a_saved_report_builds_a_site_with_its_verdicts(release, key, folder):
    page = (surface.build_site(folder, key) / "verified.html").read_text(encoding="utf-8")
    results = json.loads((folder / f"reports/{key}.json").read_bytes())["results"]
    shown = re.findall(r'title="[^"]*\d players: (\w+)', page)
    saved = Counter(result["verdict"] for result in results)
    # Orchard has resets, so it is verified again, and for more than the report covers.
    assert Counter(shown) >= saved if key == "orchard" else Counter(shown) == saved


@pytest.mark.slow
@releases_with("old_site")
def test_an_old_site_is_recognised_and_replaced(release, folder):
    """The old site is Orchard's, which has a FAQ. Pig has none."""
    site = shutil.copytree(HERE / release / "old_site", folder / "site")
    (site / "mine.txt").write_text("mine", encoding="utf-8")
    assert (site / "faq.html").exists()
    done = surface.run(folder, "docs", "pig", "--report", "reports/pig.json")
    assert done.returncode == 0, done.stderr
    assert 'id="rule-roll"' in (site / "index.html").read_text(encoding="utf-8")
    assert not (site / "faq.html").exists() and (site / "mine.txt").exists()
