"""Holds fuzznet to what each pinned release did. See README.md before changing anything here."""

import json
import shutil
import signal
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.release import surface
from tests.release.corrections import CORRECTIONS, GONE

HERE = Path(__file__).parent
RELEASES = sorted(file.parent.name for file in HERE.glob("*/games.json"))
STRENGTH = {"unknown": 0, "tested": 1}
"""Every other verdict is final."""


@cache
def pinned(release, file):
    """What the release did, with its corrections made."""
    text = (HERE / release / file).read_text(encoding="utf-8")
    data = surface.codes_by_mistake(text) if file == "mistakes.txt" else json.loads(text)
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


def each(file, slow=lambda key: False):
    """One test for each entry of a file, in each release."""
    entries = [(release, key) for release in RELEASES for key in pinned(release, file)]
    return pytest.mark.parametrize(
        ("release", "key"), [pytest.param(*one, marks=[pytest.mark.slow] * slow(one[1])) for one in entries]
    )


each_release = pytest.mark.parametrize("release", RELEASES)


@pytest.fixture
def folder(release, tmp_path):
    return surface.workspace(HERE / release, tmp_path / "work")


def test_the_first_release_is_pinned_and_each_correction_belongs_to_a_corpus():
    assert "2bbf407" in RELEASES
    assert [one for one in CORRECTIONS if not (HERE / one.release / one.file).is_file()] == []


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


@each_release
def test_records_replay_as_they_did(release, folder):
    then = pinned(release, "records.json")
    assert surface.replay_all(folder, then) == then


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


def retyped(old, new):
    """A field that was only ever seen empty has no known type."""
    return old != ["null"] and not set(new) <= {*old, "null"}


@each("verdicts.json", slow=lambda rules: rules != "pig")
def test_verdicts_only_get_stronger(release, key, folder):
    then = pinned(release, "verdicts.json")[key]
    done = surface.run(folder, "verify", key, "--fresh", "--format", "json")
    now = surface.verdicts(report := surface.json_of(done))
    broken = [
        f"{claim} ({variant}) was {old}, and is {new or 'gone'}"
        for claim, cells in then["verdicts"].items()
        for variant, old in cells.items()
        if not (new := now.get(claim, {}).get(variant)) or not keeps(old, new)
    ]
    assert not broken, "\n".join(broken)
    # Some fields, such as `games_tested`, are filled in only while a verdict is weak. So types are compared here too.
    saved, fresh = surface.fields([json.loads((folder / f"reports/{key}.json").read_bytes())]), surface.fields([report])
    assert [path for path in saved.keys() & fresh.keys() if retyped(saved[path], fresh[path])] == []
    outcomes = {cell.split()[1] for cells in now.values() for cell in cells.values()}
    by_outcomes = 1 if "failed" in outcomes else 3 if "undecided" in outcomes else 0
    assert done.returncode == (by_outcomes if then["exit"] == 3 else then["exit"])


@each("odds.json", slow=lambda command: "orchard" not in command)
def test_odds_are_exactly_the_same(release, key, folder):
    assert surface.odds(folder, key) == pinned(release, "odds.json")[key]


@each("json.json", slow=lambda group: group not in ("check", "replay", "fault report"))
def test_json_fields_keep_their_types(release, key, folder):
    then = pinned(release, "json.json")[key]
    now = surface.json_outputs(folder, then["exits"])
    changed = [
        f"{path} was {' or '.join(old)}, and is {' or '.join(new) or 'gone'}"
        for path, old in then["fields"].items()
        if not (new := now["fields"].get(path, []))
        or (old != ["null"] and not set(old) - {"null"} <= set(new) <= set(old))
    ]
    assert not changed, "\n".join(changed)
    assert (now["exits"], now["formats"]) == (then["exits"], then["formats"])


@each("csv.json", slow=lambda command: "--sweep" in command)
def test_csv_headings_keep_their_places(release, key, folder):
    then = pinned(release, "csv.json")[key]
    assert surface.csv_headings(folder, key)[: len(then)] == then


@each_release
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
            if flag not in flags:  # It may live on as a hidden alias.
                value = takes[:1] if isinstance(takes, list) else ["1"] * (takes == "value")
                assert surface.run(tmp_path, *command.split(), flag, *value, "--help").returncode == 0, where
            elif isinstance(takes, list):
                assert set(takes) <= set(flags[flag]), where
            else:
                assert flags[flag] == takes, where


@pytest.mark.slow
@each_release
def test_exit_codes_and_the_commands_own_error_codes(release, folder):
    then = {(at, one["command"]): one for at, one in enumerate(pinned(release, "exits.json"))}
    now = {key: {"command": key[1], **surface.ending(surface.run(folder, *key[1].split()))} for key in then}
    assert now == then


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@each_release
def test_an_interrupt_exits_with_130(folder):
    with subprocess.Popen(
        [*surface.COMMAND, "play", "pig"],
        cwd=folder,
        env=surface.ENVIRONMENT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits SIG_IGN.
    ) as playing:
        assert playing.stdout.readline()
        playing.send_signal(signal.SIGINT)
        assert playing.wait(timeout=60) == 130


@each_release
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
@each_release
def test_the_openspiel_game_registers_with_its_parameters(release, folder):
    then, now = pinned(release, "openspiel.json"), surface.openspiel(folder)
    assert {name: now["parameters"].get(name) for name in then["parameters"]} == then["parameters"]
    assert now["game"] == then["game"]


@pytest.mark.slow
@each_release
def test_mistakes_give_the_same_codes(release, folder):
    """A new warning is allowed."""
    then, now = pinned(release, "mistakes.txt"), {}
    for name, done in surface.check_mistakes(folder, pinned(release, "mistakes.json")).items():
        codes = surface.codes_in(done.stderr)
        now[name] = codes | {"warnings": [code for code in codes["warnings"] if code in then[name]["warnings"]]}
        assert done.returncode == (2 if then[name]["errors"] else 0), name
    assert now == then


@each_release
def test_every_code_is_still_listed(release, root):
    listed = surface.listed_codes((root / "docs" / "errors.md").read_text(encoding="utf-8"))
    assert [code for code in pinned(release, "codes.json") if code not in listed] == []


@each("anchors.json", slow=lambda rules: rules != "pig")
def test_a_saved_report_builds_a_site_in_which_old_links_resolve(release, key, folder):
    draft = pinned(release, "verdicts.json")[key]["exit"] != 0
    now = surface.anchors(surface.build_site(folder, key, f"reports/{key}.json", draft=draft))
    then = pinned(release, "anchors.json")[key]
    assert [page for page in then if page not in now] == []
    assert [f"{page}#{anchor}" for page in then for anchor in then[page] if anchor not in now[page]] == []


@each_release
def test_an_old_site_is_recognised_and_replaced(release, folder):
    """The old site is Orchard's, which has a FAQ. Pig has none."""
    site = shutil.copytree(HERE / release / "old_site", folder / "site")
    (site / "mine.txt").write_text("mine", encoding="utf-8")
    assert (site / "faq.html").exists()
    done = surface.run(folder, "docs", "pig", "--report", "reports/pig.json")
    assert done.returncode == 0, done.stderr
    assert "rule-roll" in surface.anchors(site)["index.html"]
    assert not (site / "faq.html").exists() and (site / "mine.txt").exists()
