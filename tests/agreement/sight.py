"""What each seat sees, as "Secrets" in docs/cards.md has it."""

from itertools import chain, repeat
from typing import NamedTuple

from fuzznet_rules.language import syntax as s
from tests.agreement.geometry import Laid
from tests.agreement.values import NONE, Cards, Item, each, frozen, written

PILES = ("draw_pile", "face_up", "discards", "retired")
PUBLIC = ("to_move", "first_round", "game_over", "the ending", "the seating", "the table")


class Shown(NamedTuple):
    """`by` says what it is: the name or the formula that was shown, or for a move that is revealed, its player."""

    audience: frozenset
    by: object
    value: object


def plain(value):
    """As outside programs are given it."""
    if isinstance(value, frozenset):
        return tuple(map(plain, each(value)))
    if isinstance(value, Item):
        return (
            None if value == NONE else value.order if value.text == str(value.order) and not value.parts else value.text
        )
    return value


def show(state, audience, by, value):
    state["the shown"] += (Shown(frozenset(audience), by, plain(value)),)


def sees(rule, owner, player):
    return {"all": True, "nobody": False, "owner": owner == player, "others": owner != player}[rule.seen_by]


def _sizes(value):
    return {key: _sizes(one) for key, one in value.items()} if isinstance(value, dict) else len(each(value))


def _tops(value):
    return {key: _tops(one) for key, one in value.items()} if isinstance(value, dict) else (*value.top, NONE)[0]


def face_up(edition, state):
    """What all see that no line declares as state: the tops that are face up, and the tiles on a table with no edge."""
    found = {
        f"top card of {one.name.text}": _tops(state[one.name.text]) for one in edition.all(s.State) if one.shows_top
    }
    for kind in (one for one in edition.all(s.NamesKind) if s.has_form(one, "places")):
        lying = list(zip(kind.members, chain(state["the table"], repeat(Laid())), strict=False))
        for part in ("tile", "column", "row", "turn"):
            found[f"{kind.name.text}.{part}"] = {Item(0, name.text): getattr(one, part) for name, one in lying}
    return found


def seen_state(edition, state, player):
    found = {deck.name.text: state[deck.name.text] for deck in edition.all(s.Deck)} | face_up(edition, state)
    for rule in edition.all(s.State):
        whole, is_pile = state[rule.name.text], rule.type.form == "pile"
        parts = {
            owner: value if sees(rule, owner, player) else _sizes(value)
            for owner, value in (whole if rule.per_player else {None: whole}).items()
            if (is_pile and not rule.hides_size) or sees(rule, owner, player)
        }
        if parts:
            found[rule.name.text] = parts if rule.per_player else parts[None]
    return found


def shown_to(state, player):
    return [one for one in state["the shown"] if player in one.audience]


def view(edition, state, player):
    """Equal for two positions just if they look the same."""
    shown = tuple(sorted(((one.by, one.value) for one in shown_to(state, player)), key=lambda one: one[0]))
    return frozen(seen_state(edition, state, player)), shown, *(state[name] for name in PUBLIC)


def state_data(edition, state, player):
    """In the form of `SeatView.state`, where a table of flags is a set unless it has just one for each player."""

    def data(value):
        if isinstance(value, dict):
            return {plain(key): data(one) for key, one in value.items()}
        if isinstance(value, Cards):
            return list(map(plain, (*value.top, *value.loose)))
        return list(plain(value)) if isinstance(value, frozenset) else plain(value)

    def ticked(table):
        if any(isinstance(one, dict) for one in table.values()):
            return {key: ticked(one) for key, one in table.items()}
        return [key for key, one in table.items() if one]

    found = data(seen_state(edition, state, player))
    for rule in (one for one in edition.all(s.State) if one.name.text in found and one.type.span.text == "flag"):
        if ["Player"] * rule.per_player + [key.span.text for key in rule.keys] not in ([], ["Player"]):
            found[rule.name.text] = ticked(found[rule.name.text])
    for name in (deck.name.text for deck in edition.all(s.Deck)):
        found[name] = {pile: [card for card, where in found[name].items() if where == pile] for pile in PILES}
    return found


def may_move_cards(option):
    """Whether the move might take a card that it names from one pile to another."""
    inside = (node for statement in option.body for node in (statement, *s.descendants(statement)))
    return bool(option.arguments) and any(isinstance(one, s.Transfer | s.Do) for one in inside)


def veiled(name, arguments):
    return " ".join([name, *"?" * arguments])


def draw_move(pile, card):
    return f"draw {pile} {written(card)}"
