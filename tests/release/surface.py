"""Observes fuzznet as its users can: by the command line, and by the public names of `fuzznet_rules`.

The recorder and the tests share this, so a release and its successors are measured alike. Commands run the same copy
of fuzznet that was imported.
"""

import gzip
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import zlib
from base64 import urlsafe_b64decode
from hashlib import sha256
from pathlib import Path
from urllib.parse import parse_qs

import fuzznet_rules
from fuzznet_rules import IllegalMove, RuleFault, RulesError, load

PRODUCT = Path(fuzznet_rules.__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "fuzznet_rules"]
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "GITHUB_STEP_SUMMARY"},
    "PYTHONPATH": str(PRODUCT),
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "NO_COLOR": "1",
}
MANIFEST = ".fuzznet-site.json"

# `python -m fuzznet_rules`, many times over in one interpreter, since start-up is most of what a small command costs.
_MANY = """
import contextlib, io, json, runpy, sys
results = []
for arguments in json.load(sys.stdin):
    sys.argv, sys.stdin, out, err, code = ["fuzznet", *arguments], io.StringIO(), io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            runpy.run_module("fuzznet_rules", run_name="__main__")
        except SystemExit as stop:
            code = stop.code or 0
    results.append([arguments, code, out.getvalue(), err.getvalue()])
json.dump(results, sys.stdout)
"""


def _call(command, folder, typed):
    return subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, input=typed, capture_output=True, encoding="utf-8", timeout=1200
    )


def run(folder, *arguments, typed=""):
    return _call([*COMMAND, *map(str, arguments)], folder, typed)


def run_many(folder, commands):
    """Takes and returns a dictionary."""
    done = _call([sys.executable, "-c", _MANY], folder, json.dumps(list(commands.values())))
    assert done.returncode == 0, done.stderr
    return {
        name: subprocess.CompletedProcess(*one) for name, one in zip(commands, json.loads(done.stdout), strict=True)
    }


def run_each(folder, commands, *more):
    """By command. Each is given as one text, and gets the arguments `more` as well."""
    return run_many(folder, {command: [*command.split(), *more] for command in commands})


def json_of(done):
    assert done.stdout.lstrip().startswith("{"), f"{done.args} exited with {done.returncode}:\n{done.stderr}"
    return json.loads(done.stdout)


def workspace(corpus, folder):
    """A copy of the corpus to run commands in: the rule sets, `records/` and `reports/`."""
    shutil.copytree(corpus / "rules", folder)
    for part in ("records", "reports"):
        shutil.copytree(corpus / part, folder / part)
    for packed in list(folder.glob("reports/*.gz")):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return folder


def digest(lines):
    return sha256("\n".join(lines).encode()).hexdigest()[:5]


# Games


def game_for(corpus, variant):
    """`variant` reads `RULES EDITION PLAYERS NAME=JSON...`."""
    rules, edition, players, *pairs = variant.split()
    settings = {name: json.loads(value) for name, value in (pair.split("=") for pair in pairs)}
    return load(corpus / "rules" / rules, edition=edition, players=int(players), settings=settings)


def choice_at(position):
    """`MOVER COUNT DIGEST SCORES`. Chance is mover 0. The digest covers the legal moves, in any order, and chances."""
    moves, chances = position.moves(), position.chances()
    lines = [*sorted(moves), *(f"{move} {chance}" for move, chance in sorted(chances.items()))]
    mover = 0 if position.player is None else position.player
    return f"{mover} {len(moves)} {digest(lines)} {','.join(map(str, position.scores))}"


def standing(position):
    names = ("is_over", "player", "scores", "winners", "ended_by")
    return {**{name: getattr(position, name) for name in names}, "legal_moves": len(position.moves())}


def trace(game, moves):
    """Each step is the choice that was faced, and the move made. It stops at a move that is refused, or faults."""
    position, steps = game.start(), []
    for move in moves:
        early = " (ended)" if position.is_over or position.winners or position.ended_by else ""
        steps.append(f"{choice_at(position)}{early}|{move}")
        try:
            position = position.play(move)
        except RuleFault as fault:
            return {"steps": steps, "end": {"fault": f"{Path(fault.file).name}:{fault.line}"}}
        except IllegalMove as refusal:
            return {"steps": steps, "end": {"refused": str(refusal)}}
    return {"steps": steps, "end": standing(position)}


def replayed(done):
    """What `replay --format json` made of a record, without its wording. Which outcomes it infers may change."""
    report = json_of(done)
    if report["inferred"]:
        written = [move for number, move in enumerate(report["moves"], 1) if number not in report["inferred"]]
        return {"exit": done.returncode, "ok": report["ok"], "written": f"{len(written)} {digest(written)}"}
    kept = {name: report[name] for name in ("ok", "is_over", "scores", "winners")}
    return {"exit": done.returncode, **kept, "moves": f"{len(report['moves'])} {digest(report['moves'])}"}


def replay_all(folder, names):
    """A record lies in the folder that is named after its rule set."""
    commands = {name: ["replay", f"records/{name}", name.split("/")[0], "--format", "json"] for name in names}
    return {name: replayed(done) for name, done in run_many(folder, commands).items()}


# Verdicts and odds


def _pairs(values):
    return [f"{name}={json.dumps(value)}".replace('"', "") for name, value in sorted(values.items())]


def _variant(entry):
    return " ".join([entry["edition"], str(entry["players"]), *_pairs(entry["settings"])])


def verdicts(report):
    """By claim or example, and then by variant: the verdict and the outcome."""
    found = {}

    def add(label, entry, verdict):
        cells, key = found.setdefault(label, {}), _variant(entry)
        while key in cells:
            key += " again"
        cells[key] = verdict

    for one in report["results"]:
        add(" ".join([one["claim"], *_pairs(one["for"])]), one, f"{one['verdict']} {one['outcome']}")
    for one in report["left_out"]:
        add(" ".join([one["claim"], *_pairs(one["for"])]), one, "left_out met")
    for one in report["examples"]:
        add(f"example: {one['example']}", one, "passed met" if one["passed"] else "broken failed")
    return found


def odds(done):
    tables = json_of(done)["tables"]
    return {
        " ".join([table["name"], _variant(table), *_pairs(entry["for"])]): entry["probability"]
        for table in tables
        for entry in table["entries"]
    }


# Outputs


def fields(documents):
    """Each path in some JSON documents, with the types that are found there."""
    found = {}

    def visit(path, value):
        found.setdefault(path, set()).add("null" if value is None else type(value).__name__)
        for name, part in value.items() if isinstance(value, dict) else ():
            visit(f"{path}.{name}", part)
        for part in value if isinstance(value, list) else ():
            visit(f"{path}[]", part)

    for document in documents:
        visit("$", document)
    return {path: sorted(types) for path, types in found.items()}


def json_outputs(folder, groups):
    """For each group of commands: their exit codes, their `format`, and their fields."""
    runs, found = run_each(folder, [one for group in groups.values() for one in group], "--format", "json"), {}
    for name, commands in groups.items():
        documents = [json_of(runs[command]) for command in commands]
        found[name] = {
            "exits": {command: runs[command].returncode for command in commands},
            "formats": sorted({document.get("format", 0) for document in documents}),
            "fields": fields(documents),
        }
    return found


def csv_headings(folder, commands):
    runs = run_each(folder, commands, "--format", "csv")
    return {command: done.stdout.partition("\n")[0].split(",") for command, done in runs.items()}


def endings(folder, commands):
    """Each command's exit code, and the codes of its errors."""
    return {
        command: {"exit": done.returncode, "errors": sorted(set(re.findall(r"\berror\[([a-z-]+)\]", done.stderr)))}
        for command, done in run_each(folder, commands).items()
    }


def listed_codes(page):
    """The first column of each table of codes in docs/errors.md."""
    tables = re.findall(r"^\| *Code *\|.*\n((?:\|.*\n?)+)", page, flags=re.MULTILINE)
    cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
    return sorted({code for cell in cells for code in re.findall(r"`([a-z-]+)`", cell)})


# The command line and the Python API


def _usage(text):
    """A flag is a `switch`, takes a `value`, or has a list of choices."""
    flags = {}
    for names, value in re.findall(r"^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)(?: (\S+))?", text, flags=re.MULTILINE):
        choices = re.fullmatch(r"[<\[{](\w+(?:\|\w+)+)[>\]}]", value)
        for name in re.findall(r"-[\w-]+", names):
            flags[name] = choices[1].split("|") if choices else "value" if value else "switch"
    words = text.partition("\n\n")[0].partition("[OPTIONS]")[2].split()
    return {"arguments": ["optional" if word.startswith("[") else "required" for word in words], "flags": flags}


def command_line(folder, names=None):
    """What `--help` says of each command. The program's own options are under the empty name."""
    if names is None:
        listing = run(folder, "--help").stdout.partition("Commands:")[2]
        names = ["", *re.findall(r"^  (\w+)", listing, flags=re.MULTILINE)]
    helps = run_many(folder, {name: [*name.split(), "--help"] for name in names})
    return {name: _usage(done.stdout) for name, done in helps.items() if done.returncode == 0}


def _parameters(function):
    return [
        [one.name, one.kind.name, "required" if one.default is one.empty else repr(one.default)]
        for one in inspect.signature(function).parameters.values()
    ]


def _raised(action):
    try:
        action()
    except (IllegalMove, RuleFault, RulesError) as problem:
        return problem
    raise AssertionError("nothing was raised")


def python_api(corpus):
    """For each public name and attribute: a function's parameters, or else the type of a value."""
    game = load(corpus / "rules" / "pig", settings={"target": 2})
    over = game.start().play("roll").play("face 2").play("stop")
    samples = {
        "Game": game,
        "Position": over,
        "SeatView": over.view(1),
        "IllegalMove": _raised(lambda: game.start().play("roll").play("face 7")),
        "RuleFault": _raised(lambda: load(corpus / "rules" / "overflow").start().play("leap")),
        "RulesError": _raised(lambda: load(corpus / "rules" / "pig", players=3)),
    }
    found = {name: "exported" for name in fuzznet_rules.__all__ if hasattr(fuzznet_rules, name)}
    found["load()"] = _parameters(load)
    for name, sample in samples.items():
        found[f"{name} instance"] = isinstance(sample, getattr(fuzznet_rules, name))
        found |= {f"{name} is {base.__name__}": True for base in (Exception, ValueError) if isinstance(sample, base)}
        for attribute in dir(sample):
            if attribute.startswith("_") or hasattr(Exception, attribute):
                continue
            if inspect.ismethod(value := getattr(sample, attribute)):
                found[f"{name}.{attribute}()"] = _parameters(value)
            else:
                found[f"{name}.{attribute}"] = type(value).__name__
    rolling = game.start().play("roll")
    returned = {"moves()": rolling.moves(), "chances()": rolling.chances(), "a chance": rolling.chances()["face 1"]}
    return found | {f"type of {name}": type(value).__name__ for name, value in returned.items()}


_OPENSPIEL = """
import json, pyspiel
import fuzznet_rules.playtest.openspiel.adapter
[kind] = [one for one in pyspiel.registered_games() if one.short_name == "fuzznet"]
asked = {"rules": "orchard", "edition": "quick", "players": 3, "settings": "goal:2;frost:false", "move_limit": 50}
game = pyspiel.load_game("fuzznet", asked)
state = game.new_initial_state()
state.apply_action(state.string_to_action("plant plum apple pear"))
outcomes = sorted(state.action_to_string(action) for action, _ in state.chance_outcomes())
played = {"players": game.num_players(), "length": game.max_game_length(), "outcomes": outcomes}
print(json.dumps({"parameters": kind.parameter_specification, "game": played}))
"""


def openspiel(folder):
    return json_of(_call([sys.executable, "-c", _OPENSPIEL], folder, ""))


# The site


def build_site(folder, rules):
    """From the saved report on these rules, or else as a draft."""
    report, out = folder / f"reports/{rules}.json", folder / f"site-{rules}"
    if report.exists():
        options = ["--report", report] if json.loads(report.read_bytes())["ok"] else ["--report", report, "--draft"]
    else:
        options = ["--draft", "--time-limit", "0.001"]
    done = run(folder, "docs", rules, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return out


def as_far_as_the_link(lines, link):
    """A record's headers and moves, without those that chance or a bot made once the link was open."""
    [packed] = parse_qs(link.partition("#")[2])["moves"]
    moves = zlib.decompress(urlsafe_b64decode(packed + "==")).decode().splitlines()
    kept = [line for line in lines if line and not line.startswith("#")]
    headers = sum(bool(re.match(r"[a-z-]+: ", line)) for line in kept)
    return kept[: headers + sum(not move.startswith("#") for move in moves)]


def game_behind(browser, site, link):
    """Who plays, and the lines of the record that the page gives for a play link."""
    with browser.new_page() as page:
        page.goto(f"{site.as_uri()}/{link}")
        # A link tells which compiled rules it is for, so after an upgrade the page may ask before it opens one.
        opened, offer = page.locator(".in-play:visible"), page.locator(".notice:visible")
        opened.or_(offer).first.wait_for()
        if not opened.count():
            assert offer.get_by_role("button").count(), offer.inner_text()
            offer.get_by_role("button").click()
        page.click("[data-do=menu]")
        with page.expect_download() as download:
            page.click("[data-do=download]")
        lines = download.value.path().read_text(encoding="utf-8").splitlines()
        seats = page.locator(".who select").evaluate_all("all => all.map(one => one.value)")
    return {"seats": seats, "record": as_far_as_the_link(lines, link)}
