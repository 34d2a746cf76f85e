"""What to try next, for the mistakes with names and types that designers make most often."""

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.files.tables.naming import plain_name
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.source import Span

WORDS = (*builtins.VALUES, "true", "false", "none", "me")
_A_RANGE = "every number has limits: write a range, such as `0 to 99`"
_NO_TURN_NUMBER = "turns and rounds aren't counted for you: keep a count in a `state`, or use `first_round`"
_ELSEWHERE = {
    **dict.fromkeys(("int", "integer", "number"), _A_RANGE),
    **dict.fromkeys(("bool", "boolean"), "write `flag`"),
    **dict.fromkeys(("null", "nil", "nobody", "nothing"), "write `none`"),
    **dict.fromkeys(("self", "you", "current_player", "active_player"), "the player who is acting is `me`"),
    **dict.fromkeys(("len", "length", "size"), "write `count(...)`"),
    **dict.fromkeys(("random", "randint"), "luck is a move: write `chance roll(face in 1 to 6)` on a line of its own"),
    **dict.fromkeys(("round", "round_number", "turn_number"), _NO_TURN_NUMBER),
    "yes": "write `true`",
    "no": "write `false`",
    "range": "write a range as `1 to 6`",
    "opponent": "write `next_player(me)`",
}
_NOT_VALUES: dict[type, str] = {
    s.Procedure: "a procedure", s.Action: "an action",
    s.Ending: "an `end` rule", s.Board: "a board", s.Claim: "a claim",
}  # fmt: skip


def builtin_form(name: str) -> str:
    return f"write `{name}({', '.join(builtins.FUNCTIONS[name].parameters)})`"


def for_unknown(name: str, edition: Edition) -> str | None:
    if name == "players":
        return "write `players` without brackets"
    if isinstance(edition.rules.get(name), s.Ending):
        return f"write `ended_by({name})`"
    labelled = (s.by_label(kind.name.text, label) for kind in edition.all(s.NamesKind) for label in kind.labels)
    if meant := [f"`{one}`" for one in labelled if plain_name(one.partition("(")[2]) == name]:
        return f"write {listed(meant[:5], 'or')}"
    return _ELSEWHERE.get(name.lower())


def whereabouts(name: str, edition: Edition) -> tuple[tuple[Span, str], ...]:
    """Where a name went, if an edition removed it, or what it is, if it is another sort of thing."""
    if rule := edition.rules.get(name):
        return ((rule.name.span, f"`{name}` is {_NOT_VALUES.get(type(rule), 'something else')}"),)
    current: Edition | None = edition
    while current and current.syntax:
        for change in current.syntax.changes:
            for removed in change.names if isinstance(change, s.Remove) else ():
                if removed.text == name:
                    return ((removed.span, f"the edition `{current.name}` removes it here"),)
        current = current.parent
    return ()


def for_collection(expr: s.Expr, found: t.Type) -> str | None:
    if isinstance(found, t.Deck):
        return f"name one of its piles, such as `face_up({expr.span.text})`"
    if isinstance(found, t.Table):
        return "to go through a table's keys or test for one, give them a kind, such as `kind Key = {2, 3}`"
    if isinstance(expr, s.Name) and expr.text == "players":
        return "`players` is how many there are; the players themselves are `Player`"
    if isinstance(expr, s.Binary) and expr.operator == "-" and found == t.NUMBER:
        return f"write `{expr.left.span.text} to {expr.right.span.text}`"
    return f"write `0 to {expr.span.text}` or `1 to {expr.span.text}`" if found == t.NUMBER else None


def for_mismatch(expr: s.Expr, wanted: t.Type, found: t.Type) -> str | None:
    text = expr.span.text if len(expr.span.text) < 40 and "\n" not in expr.span.text else "..."
    if wanted == t.FLAG and isinstance(expr, s.Quantified):
        return f"`{expr.quantifier}` reaches to the end of the line, so put it in brackets and then compare it"
    if wanted == t.FLAG and found == t.NUMBER:
        return f"compare it with something, as in `{text} > 0`"
    if wanted == t.FLAG and isinstance(found, t.Set):
        return f"write `count({text}) > 0`"
    if wanted == t.FLAG and isinstance(found, t.One) and found.optional:
        return f"write `{text} != none`"
    if wanted == t.NUMBER and found == t.FLAG:
        return "write `if ... then 1 else 0`; to compare the result of `sum` or `count`, put it in brackets"
    if found == t.NONE:
        return "only what is declared with `or none` can be `none`"
    if isinstance(wanted, t.Set) and isinstance(found, t.One) and t.overlaps(wanted.item, found):
        return f"for a set with this one member, write `{{{text}}}`"
    if isinstance(wanted, t.One) and wanted.family == "player" and found == t.NUMBER:
        return f"write `seat({text})`"
    if wanted == t.NUMBER and isinstance(found, t.Set):
        return f"for how many there are, write `count({text})`"
    if isinstance(found, t.Table) and not isinstance(wanted, t.Table):
        return f"say which entry, as in `{text}[...]`"
    return None


def for_comparison(first: t.Type, second: t.Type) -> str | None:
    families = {one.family if isinstance(one, t.One) else type(one) for one in (first, second)}
    if families == {"player", "number"}:
        return "a player is written `seat(1)`, and nobody is `none`; `rank(p, Player)` is the number of a seat"
    if families == {"flag", "number"}:
        return "`count` and `sum` reach to the end of the line, so put them in brackets to compare their result"
    if families == {t.Set, "number"}:
        return "write `count(...)` for how many members a set has"
    if t.Set in families and len(families) == 2:
        return "write `in` to ask whether something is a member"
    return "only what is declared with `or none` can be `none`" if "none" in families else None
