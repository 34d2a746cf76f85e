"""What a study of cards has found: each card's figures, and which cards stand out."""

import re
from collections.abc import Iterator
from math import sqrt
from statistics import median
from typing import NamedTuple

from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.program import Program
from fuzznet_rules.language.phrases import counted, listed
from fuzznet_rules.playtest.reports.estimates import FEWEST_FOR_MEANS, Z, sure_reach
from fuzznet_rules.playtest.reports.model import CardBalance, CardFigures, Effect, Takeaway
from fuzznet_rules.playtest.reports.plain_facts import some_of
from fuzznet_rules.playtest.running.card_trials import Count
from fuzznet_rules.playtest.running.tally import Tally

CARD_RISK = 0.025
"""The cards' part of a report's risk of a false alarm."""
LEAST_GAP = 0.02
"""A card that is surely unlike the others, but by less than this, isn't worth naming."""
_RARELY = 0.01
_GETS_RID = re.compile(r"(discard|trash|scrap|burn|bury|pass|give|return|sell|exile|remove)(_.*)?", re.IGNORECASE)


class CardUses(NamedTuple):
    """Kinds of move, by number. One is `taking` if it mostly leaves the player with more of the card that it names. Any
    other that names a card is `playing`, unless its name says that it gets rid of it."""

    taking: tuple[int, ...]
    playing: tuple[int, ...]

    @property
    def tried(self) -> tuple[int, ...]:
        return self.taking or self.playing


def card_uses(program: Program, cards: Domain, tally: Tally) -> CardUses:
    taking, playing = list[int](), list[int]()
    for number, kind in enumerate(program.move_kinds):
        made, gained = (
            sum(tally.cards[Count.BY_MOVE + 2 * number + at, card] for card in range(len(cards))) for at in (0, 1)
        )
        if 2 * gained > made:
            taking.append(number)
        elif made and not _GETS_RID.fullmatch(kind.name):
            playing.append(number)
    return CardUses(tuple(taking), tuple(playing))


def _effect(trials: int, gain: int, squares: int, risk: float) -> Effect:
    """The gains are in half wins. The spread counts a win and a loss more, since trials that all came out level would
    otherwise seem to leave no doubt."""
    change = gain / 2 / trials
    variance = (squares / 4 + 2 - trials * change * change) / (trials - 1)
    reach = sure_reach(Z * sqrt(variance / trials), trials, risk)
    return Effect(change=change, low=max(change - reach, -1), high=min(change + reach, 1))


def _judge(tried: list[tuple[CardFigures, Effect]]) -> None:
    """If every range holds its true effect, the others' median lies between the medians of their ends. So a card is
    wrongly named only if a range misses."""
    for card, own in tried if len(tried) > 1 else ():
        others = [effect for other, effect in tried if other is not card]
        gap = own.change - median(one.change for one in others)
        if own.low > median(one.high for one in others) and gap >= LEAST_GAP:
            card.verdict = "too strong"
        elif own.high < median(one.low for one in others) and -gap >= LEAST_GAP:
            card.verdict = "too weak"


def card_balance(kind: str, program: Program, cards: Domain, uses: CardUses, tally: Tally, cases: int) -> CardBalance:
    counts, names, figures = tally.cards, [one.name for one in program.move_kinds], list[CardFigures]()
    enough = [card for card in range(len(cards)) if counts[Count.TRIALS, card] >= FEWEST_FOR_MEANS]
    for card, value in enumerate(cards.values):
        made = [counts[Count.BY_MOVE + 2 * number, card] / tally.games for number in range(len(names))]
        trials, gain, squares = (counts[what, card] for what in (Count.TRIALS, Count.GAIN, Count.SQUARES))
        used = dict.fromkeys(name for name, count in zip(names, made, strict=True) if count)
        figures.append(
            CardFigures(
                name=cards.sort.notation(value),
                title=cards.sort.spoken(value),
                seen=counts[Count.SEEN, card] / tally.games,
                offered=counts[Count.OFFERED, card] / tally.games,
                taken=sum(made[number] for number in uses.taking),
                played=sum(made[number] for number in uses.playing),
                moves={one: sum(count for name, count in zip(names, made, strict=True) if name == one) for one in used},
                trials=trials,
                effect=_effect(trials, gain, squares, CARD_RISK / cases / len(enough)) if card in enough else None,
            )
        )
    _judge(tried := [(one, one.effect) for one in figures if one.effect])
    taking, playing, made_and_forbidden = ([*dict.fromkeys(names[at] for at in one)] for one in (*uses, uses.tried))
    return CardBalance(
        kind=kind,
        games=tally.games,
        taking=taking,
        playing=playing,
        tried=made_and_forbidden,
        typical=median(effect.change for _, effect in tried) if tried else None,
        cards=sorted(figures, key=lambda one: -one.effect.change if one.effect else 2),
    )


def signed_points(change: float) -> str:
    return f"{100 * change:+z.1f}"


def outliers(balance: CardBalance, case: str = "") -> Iterator[Takeaway]:
    """The cards that are too strong or too weak, or else how far from the others one could be and not be noticed."""
    tried, verb = [(one, one.effect) for one in balance.cards if one.effect], "taking" if balance.taking else "playing"
    if len(tried) < 2 or balance.typical is None:
        return
    for verdict, step in (("too strong", 1), ("too weak", -1)):
        named = [f"{one.title} ({signed_points(own.change)})" for one, own in tried[::step] if one.verdict == verdict]
        if named:
            text = f"{case}{verdict.capitalize()}: {some_of(named, 10)}. That is what {verb} it adds to the "
            text += f"chance of winning, in percentage points. A typical card adds {signed_points(balance.typical)}."
            yield Takeaway(topic="cards", text=text, found=True)
    if not any(one.verdict for one, _ in tried):
        missed = 1.5 * median(own.high - own.low for _, own in tried)
        text = f"{case}No card was found too strong or too weak. One that is within about {100 * missed:.0f} "
        yield Takeaway(topic="cards", text=f"{text}percentage points of the others could be missed.", found=False)


def unused(balance: CardBalance) -> Iterator[Takeaway]:
    """The cards that played no part, and those that couldn't be tried."""
    if not balance.tried:
        yield Takeaway(topic="cards", text=f"No player chose a member of {balance.kind}, so none could be tried.")
        return
    absent = [one for one in balance.cards if not one.offered]
    spurned = [one for one in balance.cards if one.offered and one.taken + one.played <= _RARELY * one.offered]
    seldom = [one for one in balance.cards if one.offered and not one.effect]
    never, hardly = ([one for one in spurned if bool(one.taken + one.played) == is_used] for is_used in (False, True))
    games = counted(balance.games, "game")
    for cards, words in (
        (absent, f"Never used, since no player had the choice in {games}"),
        (never, "Never used, although players had the choice"),
        (hardly, "Hardly ever used, although players had the choice"),
        (seldom, f"Too seldom open to {listed((f'`{one}`' for one in balance.tried), 'or')} to be judged"),
    ):
        if cards:
            yield Takeaway(topic="unused_cards", text=f"{words}: {some_of([one.title for one in cards], 10)}.")
