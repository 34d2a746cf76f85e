"""Mutated rule files are refused with a location, or else they lower, load and play. FUZZ_SEEDS=0:9000 tries more."""
# ruff: noqa: E501 - each case is one line of a table

import os
import random
import re

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.parsing.driver import keywords
from fuzznet_rules.language.parsing.parser import parse
from fuzznet_rules.language.rendering import render
from fuzznet_rules.language.ruleset import analyse, check_rules
from fuzznet_rules.lowering import compile_everything
from fuzznet_rules.lsp import names
from fuzznet_rules.lsp.completion import suggestions

SEEDS = range(*map(int, os.environ.get("FUZZ_SEEDS", "0:200").split(":")))
LARK_NAMES = re.compile(r"\b_[A-Z]+\b|\$END|__ANON|\b(LPAR|RPAR|LSQB|COLON|COMMA|EQUAL|NUMBER|STRING|PROSE|MOVES)\b")
ODD_TEXT = [
    "\t",
    "\n",
    "\0",
    '"',
    "{",
    "}",
    "\u00a0",
    "\u201c",
    "\u202e",
    "\u0301",
    "\u00b2",
    "\u0663",
    "#",
    ">",
    "\n    ",
]
ODD_VALUES = [
    "none", "{}", "0", "-1", "999999999999999", "1 to 0", "1 to 999999999", "{0, 99999999999}", "me", "Player", "flag",
    "true", "winners", "players", "[{}]", "{none}", "seat(9)", "(if first_round then none else none)",
]  # fmt: skip
WRAPPERS = [
    "{{{0}}}", "({0})", "count({0})", "sum({0})", "[{0}][1]", "before({0})", "({0} + {0})", "({0} - {1})", "({0} == {1})",
    "(if game_over then {0} else {1})", "(if true then {0} else {1})", "(if game_over then {0} else none)",
    "(if true then none else {0})", "(first z in {{{0}}}: true)", "(first z in {{}}: true)", "{{z in {0} where false}}",
    "{{z in {0} where z != {1}}}", "nth({{{0}}}, 1)", "{0}[{1}]", "{{{1}: {0}}}[{1}]", "({0} in {1})", "rank({0}, {1})",
    "[{0}, {1}][rank(me, Player)]", "(every z in {1}: {0})", "(sum z in {1}: z)", "({0} * 99999999)", "({0} / {1})",
]  # fmt: skip


def pieces(text, shape):
    declarations = parse(source_from_text("", text)).declarations
    return [node.span for one in declarations for node in s.descendants(one) if isinstance(node, shape)]


class Mutator:
    """Most edits keep the syntax right, so that they reach the checker and what follows it."""

    def __init__(self, text):
        self.text = text
        self.expressions = pieces(text, s.Expr)
        self.statements = pieces(text, s.Statement)
        self.words = [found.span() for found in re.finditer(r"\w+|[^\w\s]+", text)]
        self.lines = [found.span() for found in re.finditer(r".+\n", text)]

    def edit(self, dice):
        one, other = dice.choice(self.expressions), dice.choice(self.expressions)
        line, word = dice.choice(self.lines), dice.choice(self.words)
        match dice.randrange(12):
            case 0:
                return *word, dice.choice(["", self.text[slice(*dice.choice(self.words))], *sorted(keywords())[::3]])
            case 1:
                return word[1], word[1], dice.choice([*ODD_TEXT, f" {dice.choice(sorted(keywords()))}"])
            case 2:
                own = self.text[slice(*line)]
                return *line, dice.choice(
                    ["", "", own * 2, f"  {own}", own.lstrip(), self.text[slice(*dice.choice(self.lines))]]
                )
            case 3:
                statement = dice.choice(self.statements)
                return statement.start, statement.end, dice.choice(self.statements).text
            case 4:
                return one.start, one.end, other.text
            case 5 | 6:
                return one.start, one.end, dice.choice(ODD_VALUES)
            case 7:
                return one.start, one.end, dice.choice(WRAPPERS).format(*dice.choices(ODD_VALUES, k=2))
            case _:
                return (
                    one.start,
                    one.end,
                    dice.choice(WRAPPERS).format(one.text, dice.choice([other.text, *ODD_VALUES])),
                )

    def mutant(self, dice):
        text = self.text
        for start, end, new in sorted((self.edit(dice) for _ in range(dice.choice([1, 1, 1, 2, 5]))), reverse=True):
            text = text[:start] + new + text[end:]
        return text


def outcome(text, random_game):
    try:
        rules = check_rules([source_from_text("game.rules", text)])
        render(compile_everything(rules, variants(rules)))
        for variant in variants(rules)[:: max(len(variants(rules)) - 1, 1)]:
            random_game(rules, variant, "verify", length=25)
    except RulesError as problem:
        assert problem.diagnostics
        assert all(one.span for one in problem.diagnostics)
        assert not LARK_NAMES.search(render(problem.diagnostics))
        return problem.diagnostics[0].code
    return "accepted"


@pytest.fixture(scope="module")
def mutators(root, orchard):
    examples = [file.read_text(encoding="utf-8") for file in sorted(root.glob("docs/examples/[pt]*/*.rules"))]
    return [Mutator(orchard)] * 2 * len(examples) + [Mutator(text) for text in examples]


@pytest.mark.slow
def test_mutants_are_refused_with_a_location_or_play(mutators, random_game):
    outcomes = []
    for seed in SEEDS:
        dice = random.Random(seed)
        text = dice.choice(mutators).mutant(dice)
        try:
            outcomes.append(outcome(text, random_game))
        except Exception as problem:
            problem.add_note(f"FUZZ_SEEDS={seed}:{seed + 1}")
            raise
    if len(SEEDS) >= 200:
        assert {"accepted", "syntax", "wrong-type", "unknown-name"} <= set(outcomes)


def test_a_file_cut_short_anywhere_is_refused_with_a_location_or_plays(orchard, random_game):
    outcomes = {outcome(orchard[:end], random_game) for end in range(0, len(orchard), 97)}
    assert {"accepted", "syntax", "missing-header"} <= outcomes


FRAME = """language 1
game "Holes"
players 2
kind K: a, b, c
kind Row = rows of x in K, y in K where x < y
kind Order = orderings of K
deck pile of K, 1 face up
state n: -2 to 3
state k: K or none
state r: Row or none
state ks: set of K
state grid[K, Player]: flag
each player has t[K]: 0 to 2
let f(v: K or none, w: set of K) = v in w
end over at once when n == 3
turn:
    choose go(o in Order, row in Row, sub in any of K)
    {statement}
{declaration}
"""
LEAVES = [
    "a",
    "K",
    "Row",
    "pile",
    "n",
    "k",
    "r",
    "ks",
    "grid",
    "me.t",
    "Row(a, b)",
    "nth(Order, 2)",
    "{a, c}",
    "1",
    "1 to n",
]
FORMS = [
    *WRAPPERS, "{0}.x", "{0}.t", "face_up({0})", "f({0}, {1})", "Row({0}, {1})", "wired({0}, {1})", "total({0})",
    "({0} < {1})", "{{{0}, {1}}}", "(first z in {0}: z == {1})", "(largest z in {0}: {1})", "nth({0}, {1})",
    "({0} to {1})", "(some z in {0}: z in {1})", "(count z in {0}: z.x == {1})", "(if n > 0 then {0} else {1})",
]  # fmt: skip
STATEMENTS = [
    "let z = {0}", "let z = {0}\n    choose on\n    let y = z", "for z in {0}: let y = z", "for z in {0}: choose on(y in {{z}})",
    "choose on(z in {0})", "choose on(z in any of {0})\n    let y = count(z)", "ks = {0}", "k = {0}", "r = {0}", "n += {0}",
    'choose on:\n        require n > 0 else "{{{0}}}"', "add {0} to ks", "as {0}: choose on", "discard {0} from pile",
    "repeat up to {0} times: choose on", "chance on(z in K) weight {0}", "{0}.t[a] = 1",
]  # fmt: skip
DECLARATIONS = [
    "kind New = {0}", "kind New = rows of z in {0}", "kind New = orderings of {0}", "setting new = {0}", "state new: {0}",
    "state new: set of {0}", "state new[{0}]: {0} or none", "state new: set of K = {0}", "deck new of {0}, 1 face up",
    'always new "":\n    for each z in {0}\n    z == z', 'every turn new "": {0} == {0}', "note new[z in {0}]: flag becomes z == z",
    "note new: set of K becomes {0}", "score new = {0}", 'picture new "":\n    show grid across {0}', "> {{{0}}}",
]  # fmt: skip


def formula(dice, depth, leaves):
    if not depth:
        return f"({dice.choice(leaves if dice.random() < 0.7 else ODD_VALUES)})"
    return dice.choice(FORMS).format(*(formula(dice, dice.randrange(depth), leaves) for _ in range(2)))


def filled_frame(dice):
    """Odd combinations of values, in each place where a value can stand."""
    if dice.random() < 0.6:
        hole = formula(dice, dice.randrange(4), [*LEAVES, "o", "row", "sub"])
        return FRAME.format(statement=dice.choice(STATEMENTS).format(hole), declaration="")
    hole = formula(dice, dice.randrange(3), LEAVES)
    return FRAME.format(statement="do nothing", declaration=dice.choice(DECLARATIONS).format(hole))


def test_odd_values_are_refused_with_a_location_or_play(random_game):
    outcomes = []
    for seed in SEEDS:
        text = filled_frame(random.Random(seed))
        try:
            outcomes.append(outcome(text, random_game))
        except Exception as problem:
            problem.add_note(text)
            raise
    if len(SEEDS) >= 200:
        assert {"accepted", "wrong-type", "not-fixed"} <= set(outcomes)


def test_an_editor_can_ask_about_any_place_in_a_mutant(mutators):
    answers = 0
    for seed in SEEDS[::5]:
        dice = random.Random(seed)
        source = source_from_text("game.rules", dice.choice(mutators).mutant(dice))
        rules = analyse([source])
        for offset in dice.sample(range(len(source.text) + 1), 5):
            answers += len(suggestions(rules, source, offset))
            if name := names.name_at(rules, source, offset):
                answers += bool(names.about(rules, name)) + len(names.uses_of(rules, name))
    assert answers


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ("{}[ks]", "wrong-type"),
        ("grid in {}", "wrong-type"),
        ("rank(pile, {})", "wrong-type"),
        ("count(first y in {}: true)", "empty-kind"),
        ("face_up(nth({}, 1))", "empty-kind"),
        ("a in (if true then none else row)", "fault"),
    ],
)
def test_what_fits_any_type_is_still_refused_where_it_cannot_be_lowered(value, code, random_game):
    assert outcome(FRAME.format(statement=f"let z = {value}", declaration=""), random_game) == code
