"""Writes what the page needs to tell the state and the scores, with what each seat may see of them.

Seats are given as a mask, with a bit for each and bit 0 for an onlooker.
"""

from collections.abc import Iterable, Iterator, Sequence

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.program import Program
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.rulebook.drawing.listing import Listing
from fuzznet_rules.rulebook.pages.wording import contest_words
from fuzznet_rules.rulebook.play.tables import Blanks, Json, Sorts
from fuzznet_rules.view.words.piles import PileWords


def watchers(program: Program) -> range:
    """The onlooker, and any seats that can see a game differently."""
    return range(1 + program.players * bool(program.secrets))


def mask(flags: Iterable[bool]) -> int:
    return sum(flag << seat for seat, flag in enumerate(flags))


def seers(by_seat: Sequence[Expr]) -> Expr:
    return build.total((build.TRUE, *(build.scale(one, 1 << seat) for seat, one in enumerate(by_seat, 1))))


def _masks(by_watcher: Sequence[Sequence[bool]]) -> int | list[int]:
    """A mask for each label, or one for all if they are alike."""
    found = [mask(flags) for flags in zip(*by_watcher, strict=True)]
    return found[0] if len(set(found)) == 1 else found


def state(playable: Playable, sorts: Sorts) -> Iterator[Json]:
    views = [playable.view_of(seat) for seat in watchers(playable.program)]
    listings = [Listing(view, playable.view.scenes) for view in views]
    for number, words in enumerate(playable.view.state_words):
        array, labels = words.array, range(len(words.labels))
        order = words.pile.order if isinstance(words, PileWords) else None
        yield {
            "base": array.base,
            "size": array.size,
            "initial": array.initial if any(array.initial) else [],
            "shape": array.shape,
            "reset": array.reset,
            "values": sorts.domain(array.domain),
            "labels": words.labels,
            "members": words.members if labels else [],
            "isLong": words.is_long,
            "seenBy": array.seen_by,
            "seen": _masks([[view.state_words[number].is_seen(at) for at in labels] for view in views]),
            "listed": _masks([listing.listed[number] for listing in listings]),
            **({"hidesSize": True} if isinstance(words, PileWords) and words.pile.held.seen_by != "all" else {}),
            **({"order": order.base, "depth": len(order.axes[-1])} if order else {}),
        }


def seating(program: Program) -> Json:
    def base(array: Array | None) -> int | None:
        return array.base if array else None

    one = program.seating
    return one and {
        "eliminated": base(one.eliminated),
        "skipped": base(one.skipped),
        "reversed": base(one.reversed),
    }


def standing(playable: Playable, sorts: Sorts, blanks: Blanks) -> Json:
    """What the page needs to tell the scores and the result. A line that can't be worked out yet counts as 0."""

    def so_far(values: Sequence[Expr]) -> Json:
        return [blanks(build.choose(build.succeeds(one), one, build.FALSE)) for one in values]

    program, contest = playable.program, playable.program.contest
    by_scorer = zip(*program.secrets.totals_seen, strict=True) if program.secrets else ()
    return {
        "lines": [{"title": spoken(line.title), "points": so_far(line.points)} for line in program.score_lines],
        "seen": [blanks(seers(one)) for one in by_scorer],
        "sides": [contest.side_of(seat + 1) for seat in range(program.players)] if contest.teams else [],
        "payoffs": so_far(program.result.payoffs),
        "about": contest_words(program),
        "outcomes": [[blanks(applies), sorts.text(text, blanks)] for applies, text in playable.view.outcomes],
        "endings": [ending.title for ending in program.endings],
    }
