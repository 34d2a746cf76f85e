"""In the browser a game has the same moves, words, pictures, refusals and bots as in Python, for every seat."""

import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from fuzznet_rules.backends.llvm import jit, wasm
from fuzznet_rules.backends.llvm.wasm_locals import most_locals
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, cells_of, legal_moves
from fuzznet_rules.game.replay import Step, as_seen_by, replay
from fuzznet_rules.ir import build
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.bots import names
from fuzznet_rules.playtest.bots.opponents import FaultInPlay, Opponents
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.svg import Easel
from fuzznet_rules.rulebook.play.engines import engine_data
from fuzznet_rules.rulebook.templating import asset
from tests.agreement.programs import RICH
from tests.agreement.trials import any_rest, read, run_trials
from tests.native_engine import HAS_LLVM

if not HAS_LLVM:
    pytest.importorskip("llvmlite")
EXAMPLES = sorted(one for one in Path(__file__).parents[2].glob("docs/examples/*/") if one.name != "go")
"""A search of Go takes minutes on the Python engine. The generated games have its regions and histories."""
LONG_GAMES = {"hearts": (1, 120), "whist": (1, 110), "hanabi": (1, 70), "love_letter": (1, 90), "goofspiel": (1, 60)}
LONG_GAMES |= {"azul": (1, 60), "carcassonne": (1, 8), "catan": (1, 70), "chess": (1, 18), "dominion": (1, 70)}
"""How many games to play, and how many moves of each."""
PLAY_ALONG = """async ([json, games]) => {
    const [data, found] = [JSON.parse(json), []];
    const attempt = (work) => { try { return work(); } catch ({ isFault }) { return isFault && "fault"; } };
    const drawn = ({ number, marks }) => {
        const view = new PictureView(data.kit, number);
        const placed = view.placed(marks);
        const beside = (mark) => placed.filter(({ at }) => `${at}` === `${mark.at}`);
        return placed.map((mark) => view.stamp(mark, beside(mark), true)).join("");
    };
    for (const asked of games) {
        const game = await Game.open(data);
        for (const { move, illegal, bot, seat } of asked) {
            if (move) game.play(game.read(move));
            const table = !game.now.fault && game.seen(game.now, seat, seat);
            found.push(JSON.stringify(!table ? { fault: true } : {
                words: game.told(game.now, seat).sentences.join(" "), actor: game.now.actor, legal: game.legal, table,
                marks: table.zones.filter(({ marks }) => marks).map(drawn),
                refusal: illegal === null ? null : attempt(() => game.refusal([illegal]).words),
                thought: bot && attempt(() => game.machine.think({ ...bot, trail: bot.trail && game.trail })),
            }));
        }
    }
    return found;
}"""


def numbers_apart(marks):
    text = "".join(marks)
    return re.sub(r"-?[0-9]+(\.[0-9]+)?", "#", text), [float(one) for one in re.findall(r"-?[0-9]+(?:\.[0-9]+)?", text)]


def squeezed(reason):
    return reason and re.sub(r"[\W_]", "", reason).lower().replace("true", "yes").replace("false", "no")


class Witness:
    """What Python says of each position, and what to ask the browser about it."""

    def __init__(self, compiled, random):
        self.playable, self.random = Playable(compiled), random
        self.easel = Easel(compiled, ArtShelf())
        program = compiled.program
        self.bots = [names.Bot(), names.Bot(3)]
        self.bots += [names.Bot(0, at) for at in range(len(program.strategies))]
        self.bots += [names.Bot(2, 0)] * bool(program.strategies)
        self.watchers = list(range(1 + program.players * bool(program.secrets)))
        self.seated = {1: self.bots[1]}  # The longest search, for which they make room.
        self.opponents = Opponents(program, self.seated, 7)

    def refusal(self, position):
        """Of a move that the page can ask about. It leaves out a blind kind of move that has none on offer."""
        kinds = [option.kind for option in self.playable.machine.pause(cells_of(position)).choice.options]
        legal, is_blind = legal_moves(position)[1], self.playable.program.is_blind
        kind = self.random.choice([one for one in kinds if not is_blind(one) or any(map(one.has, legal))])
        move = kind.base + self.random.randrange(kind.count)
        try:
            self.playable.read(position, self.playable.notation(move))
        except IllegalMove as refused:
            return move, squeezed(refused.reason)
        except RuleFault:
            pass
        return None, None

    def thought(self, position, earlier):
        """A bot is sometimes told nothing of how the game came here, as when it starts from an example."""
        bot, number = self.random.choice(self.bots) if position.player else self.bots[0], len(earlier)
        asked = {"simulations": bot.simulations, "strategy": bot.strategy, "seed": 7, "number": number}
        asked["trail"] = self.random.random() < 0.7 or None
        self.seated[position.player or 1] = bot
        try:
            move = self.opponents.choose(position, number, asked["trail"] and earlier)
            return asked, self.playable.read(position, move)
        except FaultInPlay:
            return asked, "fault"

    def seen(self, steps, seat):
        said = self.playable.view_of(seat).said(cells_of(steps[0].after)) if steps[0].after else ()
        start = Step(None, "", (), steps[0].after, said=tuple(words for words, _ in said))
        return [start, *(as_seen_by(seat, before.after, step) for before, step in pairwise(steps))]

    def about(self, step, seat, move, earlier):
        position, view = step.after, self.playable.view_of(seat)
        if position is None:
            return {"move": move, "illegal": None, "seat": seat}, {"fault": True}
        cells, is_over = cells_of(position), position.is_over
        illegal, refusal = (None, None) if is_over else self.refusal(position)
        is_asked = len(earlier) % 4 == 0 or (position.player and len(earlier) < 8 and len(self.watchers) > 1)
        bot, thought = (None, None) if is_over or not is_asked else self.thought(position, earlier)
        table = self.playable.table.describe(cells, seat, step.rest, you=seat)
        assert [one["points"] for one in table["standing"]["totals"] or ()] in (
            [],
            [one if view.sees_score(at, cells) else None for at, one in enumerate(view.scores_so_far(cells), 1)],
        )
        scenes = (self.playable.table.zones[one["number"]].scene for one in table["zones"] if "marks" in one)
        pictured = self.playable.table.pictured(cells, step.rest, seat)
        return {"move": move, "illegal": illegal, "bot": bot, "seat": seat}, {
            "words": step.words,
            "actor": None if is_over else position.player or 0,
            "legal": list(legal_moves(position)[1]),
            "table": table,
            "marks": [str(self.easel.drawing(one).marks(marks := one.marks(pictured, seat), marks)) for one in scenes],
            "refusal": refusal,
            "thought": thought,
        }

    def questions(self, steps):
        """Each position is looked at from one seat."""
        seen = [self.seen(steps, seat) for seat in self.watchers]
        moves = [self.playable.read(before.after, step.move) for before, step in pairwise(steps)]
        seats = [self.random.choice(self.watchers) for _ in steps]
        about = [self.about(seen[seat][at], seat, steps[at].move, moves[:at]) for at, seat in enumerate(seats)]
        return zip(*about, strict=True)

    def game(self, most):
        steps = [Step(None, "", (), replay(self.playable, []).start)]
        while (position := steps[-1].after) and not position.is_over and len(steps) < most:
            name = self.random.choice(sorted({move.split()[0] for move in position.moves()}))
            move = self.random.choice([move for move in position.moves() if move.split()[0] == name])
            steps += replay(self.playable, [move], position).steps
        return steps


def agree(page, rules, variant, random, seen, games=3, most=150):
    compiled, bare = compile_game(rules, variant, "playtest", narrated=True), Playable(compile_game(rules, variant))
    witness, asked, wanted = Witness(compiled, random), [], []
    for steps in (witness.game(most) for _ in range(games)):
        unnarrated = replay(bare, [step.move for step in steps[1:]])
        assert [one and one.moves() for one in (unnarrated.start, *(step.after for step in unnarrated.steps))] == [
            step.after and step.after.moves() for step in steps
        ]
        questions, answers = witness.questions(steps)
        asked.append(questions)
        wanted += answers
    found = page.evaluate(PLAY_ALONG, [json.dumps(engine_data(compiled)), asked])
    for theirs, ours in zip(map(json.loads, found), wanted, strict=True):
        (text, numbers), (our_text, our_numbers) = (numbers_apart(one.pop("marks", [])) for one in (theirs, ours))
        assert (text, numbers) == (our_text, pytest.approx(our_numbers, abs=0.11))
        if "refusal" in theirs:
            theirs["refusal"] = squeezed(theirs["refusal"])
        assert theirs == ours
        seen.update(what for what in ("legal", "fault", "refusal", "thought", "words") if ours.get(what))
        seen["result"] += bool(ours.get("table") and ours["table"]["standing"]["result"])


@pytest.fixture
def scripts(page):
    for name in ("filling", "marks", "play/machine", "play/moves", "play/story", "play/game"):
        page.add_script_tag(content=asset(f"table/{name}.js"))
    return page


@pytest.mark.parametrize("folder", EXAMPLES, ids=lambda folder: folder.name)
def test_the_example_games(scripts, folder):
    rules, seen = read_rules(folder), Counter()
    agree(scripts, rules, variants(rules)[-1], Random(1), seen, *LONG_GAMES.get(folder.name, ()))
    assert min(seen["legal"], seen["thought"], seen["words"]) > 3


@pytest.mark.parametrize("name", ["melds", "partners"])
def test_games_with_every_sort_of_secret(scripts, name):
    rules, seen = read_rules(Path(__file__).with_name(f"{name}.rules")), Counter()
    agree(scripts, rules, variants(rules)[-1], Random(2), seen, most=60)
    assert seen["thought"] > 5 and seen["result"] and (seen["refusal"] > 10 or name == "partners")


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, 4, 8])
def test_fuzznet_labs(scripts, root, number):
    rules, seen = read_rules(root / "spec"), Counter()
    agree(scripts, rules, variants(rules)[number], Random(1), seen, games=1, most=200)
    assert seen["refusal"] > 30


@pytest.mark.slow
def test_generated_games(scripts):
    def in_the_browser(text, random, seen):
        agree(scripts, rules := read(text), variants(rules)[-1], random, seen, most=20)

    run_trials(
        in_the_browser, RICH, 12, lambda seen: min(seen["legal"], seen["fault"], seen["refusal"], seen["thought"]) > 3
    )


@pytest.mark.slow
def test_whether_a_value_can_be_worked_out_is_itself_worked_out_rightly():
    def succeeding(text, random, seen):
        compiled = compile_game(rules := read(text), variants(rules)[-1])
        machine = PythonBackend(compiled.program).machine
        probes = (one for one in compiled.edition.all(s.Definition) if one.name.text.startswith("probe_"))
        for value in (value for one in probes if (value := compiled.queries.expression(one.value)).faults):
            succeeds = build.succeeds(value)
            for cells in (any_rest(machine, random, real_cards=True) for _ in range(10)):
                try:
                    evaluate(value, cells)
                except RuleFault:
                    outcome = "faults"
                else:
                    outcome = "values"
                assert not succeeds.faults and evaluate(succeeds, cells) == (outcome == "values")
                seen[outcome] += 1

    seen = run_trials(succeeding, RICH, 15)
    assert min(seen["faults"], seen["values"]) > 20


@pytest.mark.slow
def test_code_with_too_many_locals_for_a_browser_is_written_with_fewer(scripts, root, monkeypatch):
    counts = []
    emit = jit.web_assembly
    monkeypatch.setattr(wasm, "web_assembly", lambda *texts: counts.append(most_locals(code := emit(*texts))) or code)
    rules = read_rules(root / "docs/examples/pig")
    for allowed in (jit.MOST_LOCALS, 0):
        monkeypatch.setattr(jit, "MOST_LOCALS", allowed)
        agree(scripts, rules, variants(rules)[0], Random(0), Counter(), most=20)
    assert counts[-1] < counts[0] / 2
