"""Past a limit comes a located refusal, and just inside one the game plays. Both run under caps on memory and time."""
# ruff: noqa: E501 - each case is one line of a table

import json
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

TURN = "state n: 0 to 9\nturn:\n    choose go\n"


def nested(opening, depth, last="n = 1"):
    return TURN + "".join(f"{' ' * (4 + level)}{opening}\n" for level in range(depth)) + f"{' ' * (4 + depth)}{last}\n"


def chain(first, step, length):
    return first + "".join(step.format(this=at + 1, last=at) for at in range(length))


TOO_LARGE = {
    "bytes": ("bytes", "#" * 4_000_001),
    "words": ("words and symbols", "let a = 1\n" * 30_000),
    "words on one line": ("words and symbols", "let a = " + "1+" * 1_500_000 + "1"),
    "words in prose": ("words and symbols", "> " + "{1}" * 1_000_000),
    "a name": ("letters", f"let {'a' * 5000} = 1"),
    "a number": ("digits", f"let a = {'9' * 5000}"),
    "brackets": ("nested", f"let a = {'(' * 20_000}1{')' * 20_000}"),
    "operators": ("nested", f"let a = 1{' + 1' * 150}"),
    "keys": ("nested", f"let a = b[1{', 1' * 5000}]"),
    "blocks": ("nested", nested("if n == 0:", 1000)),
    "choices in a row": ("nested", TURN + "    choose go\n" * 5000),
    "loops, lowered": ("nested", nested("for i in {j in 1 to 1 where n < 5} where n < 6:", 50)),
    "definitions": ("nested", TURN + chain("let a0 = n\n", "let a{this} = a{last}\n", 3000)),
    "definitions, last first": ("nested", TURN + chain("", "let a{last} = a{this}\n", 3000) + "let a3000 = n"),
    "procedures": ("nested", TURN + chain("procedure p0(): n = 1\n", "procedure p{this}(): p{last}()\n", 3000)),
    "locals": ("nested", TURN + "    choose on(s in any of 1 to 3)\n" + "    let s = s - {1}\n" * 3000 + "    choose last(i in s)"),
    "editions": ("editions", chain("edition e0\n", "edition e{this} extends e{last}\n", 3000)),
    "arguments": ("too many parts", TURN + f"    choose on({', '.join(f'a{at} in 1 to 1' for at in range(17))})"),
    "a position": ("position", TURN + "state cells[1 to 1000, 1 to 1000, 1 to 1000]: flag"),
    "a starting set": ("position", TURN + "state all: set of 1 to 99999999999 = 1 to 99999999999"),
    "a range": ("members", TURN + "    n = count i in 1 to 99999999999: i == n"),
    "a range in prose": ("members", TURN + "> {1 to 99999999999}"),
    "a product": ("steps", TURN + "    n = count i in 1 to 9999, j in 1 to 9999, k in 1 to 9999: i + j == k"),
    "a nested product": ("steps", TURN + "    n = sum i in 1 to 999999: count j in 1 to 999999: i + n == j"),
    "rows": ("steps", TURN + "kind Row = rows of i in 1 to 9999, j in 1 to 9999 where i < 0"),
    "orderings": ("orderings", TURN + "kind Shuffle = orderings of 1 to 99999999999"),
    "options": ("choose from", TURN + "    choose on(i in 1 to 99999999999)"),
    "combinations": ("combinations", TURN + "    choose on(i in 1 to 999, j in 1 to 999, k in 1 to 999)"),
    "subsets": ("several", TURN + "    choose on(s in some of 1 to 52)"),
    "weights": ("weights", TURN + "    chance on(i in 1 to 9999) weight 999999999999999"),
    "arithmetic": ("number", TURN + "    n = n * 999999999 * 999999999"),
    "a loop": ("too many times", TURN + "    repeat up to 999999999 times: n = 1"),
    "doubling procedures": ("steps", TURN + "    for i in 1 to 2: p40()\n" + chain("procedure p0(): n = 1\n", "procedure p{this}():\n p{last}()\n p{last}()\n", 40)),
    "a doubling claim": ("steps", TURN + 'always c "C": a40\n' + chain("let a0 = n < 3\n", "let a{this} = a{last} and a{last}\n", 40)),
    "doubling definitions": ("parts", TURN + "    n = a40\n" + chain("let a0 = n mod 2\n", "let a{this} = a{last} * a{last}\n", 40)),
}  # fmt: skip
LARGE = {
    "blocks": nested("if n == 0:", 88),
    "else if": TURN + chain("    if n == 9: n = 0\n", "    else if n * 200 == {last}: n = 1\n", 1000),
    "loops of choices": nested("for i in 1 to 99:", 6, "choose on"),
    "a long loop": TURN + "    for i in 1 to 100, j in 1 to 100: n = (n + i * j) mod 10",
    "choices in a row": TURN + "    choose go\n" * 45,
    "operators": TURN + f"    if n == 0{' and n < 5 or n > 6' * 90}: n = 1",
    "definitions": TURN + "    if a45: n = 1\n" + chain("let a0 = n < 3\n", "let a{this} = n < 5 and a{last}\n", 45),
    "arguments": TURN + f"    choose on(big in 1 to 2000, {', '.join(f'a{at} in 1 to 1' for at in range(15))})",
    "a position": TURN + "state cells[1 to 100, 1 to 100]: flag, reset each turn",
    "a kind with wide gaps": "kind Note = {1, 500, 999999999999}\nstate paid[Note]: flag\n" + TURN + "    choose pay(it in Note)\n    paid[it] = true",
    "a wide range": TURN + "    money += 99999\nstate money: 0 to 999999999999",
    "an empty loop": TURN + "    repeat up to 40000 times:\n        repeat up to 40000 times: do nothing",
    "a long guard on many moves": TURN + "    choose on(i in 1 to 1000) where some j in 1 to 2000: i + n == j",
    "doubling tables": TURN + "    n = a40[1]\n" + chain("let a0 = [1]\n", "let a{this} = if n == 1 then a{last} else a{last}\n", 40),
}  # fmt: skip
SCRIPT = """
import json, sys
from fuzznet_rules import RulesError, load
from fuzznet_rules.lowering import compile_everything
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules

for path in sys.argv[1:]:
    try:
        rules = read_rules(path)
        compile_everything(rules, variants(rules))
        position = load(path).start()
        for _ in range(4):
            position = position.play(position.moves()[-1])
        found = "plays"
    except RulesError as problem:
        found = next(str(one) for one in problem.diagnostics if one.severity == "error")
    print(json.dumps(found), flush=True)
"""


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def outcomes(texts, folder, root):
    paths = [folder / f"{number}.rules" for number in range(len(texts))]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(f'language 1\ngame "Test"\nplayers 2\n{text}\n', encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, *paths], cwd=root, preexec_fn=cap, capture_output=True, text=True
    )
    found = dict(zip(texts, map(json.loads, run.stdout.splitlines()), strict=False))
    assert run.returncode == 0, (list(texts)[len(found)], run.stderr[-2000:])
    return found


@pytest.mark.slow
def test_past_a_limit_comes_a_located_refusal(tmp_path, root):
    found = outcomes({name: text for name, (_, text) in TOO_LARGE.items()}, tmp_path, root)
    for name, (words, _) in TOO_LARGE.items():
        place, _, message = found[name].partition(": error[too-large]: ")
        assert place.startswith(str(tmp_path)), name
        assert words in message.partition("\n")[0], (name, found[name])


def test_a_large_game_within_the_limits_plays(tmp_path, root):
    assert outcomes(LARGE, tmp_path, root) == dict.fromkeys(LARGE, "plays")
