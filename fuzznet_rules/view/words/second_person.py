"""Turns what a sentence says of a player into what it would say to them."""

import re

from fuzznet_rules.ir.statements import Text

_STARTS_A_CLAUSE = re.compile(
    r"(^|[,;:.!?]|\b(and|so|if|but|then|that|when|while|because|until|unless|now))\s*$", re.IGNORECASE
)
_VERB = r"((?:(?:also|now|never|still|already|then|only|\w+ly)\s+)*)([a-z]+(?:['\u2019]t)?)\b"
_FIRST_VERB = re.compile(rf"^(\s+){_VERB}")
_LATER_VERB = re.compile(
    rf"(,\s+(?:and|but|then)\s+){_VERB}|(\s(?:and|but)\s+){_VERB}(?=\s+(?:the|an?|it|its|them|their)\b)"
)
_IRREGULAR = {
    "is": "are",
    "was": "were",
    "has": "have",
    "does": "do",
    "isn": "aren",
    "wasn": "weren",
    "hasn": "haven",
    "doesn": "don",
}
_NOT_VERBS = {"its", "this", "his", "as", "plus", "less", "thus", "always", "others"}


def _plain_form(verb: str) -> str:
    word, ending = re.split(r"(?=['\u2019]|$)", verb, maxsplit=1)
    if word in _IRREGULAR or word in _NOT_VERBS:
        return _IRREGULAR.get(word, word) + ending
    return re.sub(
        r"(?<=[a-z]{2})ies$", "y", re.sub(r"(?:(?<=ss|sh|ch|zz)|(?<=[xo]))es$|(?<!s)(?<![a-z]{2}ie)s$", "", verb)
    )


def _agreeing(found: re.Match[str]) -> str:
    lead, adverbs, verb = (one for one in found.groups() if one is not None)
    return lead + adverbs + _plain_form(verb)


def as_an_order(words: str) -> str:
    """What follows a player's name, as they would be told to do it: ` adds a token` as `add a token`."""
    return _FIRST_VERB.sub(_agreeing, words).lstrip()


def as_you(before: Text, after: Text) -> Text:
    """`you`, and the words that follow a player's name up to the next one. `before` are those in front of it."""
    rest = [re.sub(r"\btheir\b", "your", one) if isinstance(one, str) else one for one in after]
    opening = rest[0] if rest and isinstance(rest[0], str) else ""
    if re.match(r"['\u2019]s\b", opening):
        return ("your", opening[2:], *rest[1:])
    if not before or (
        isinstance(before[-1], str) and _STARTS_A_CLAUSE.search(before[-1]) and (before[-1].strip() or not before[1:])
    ):
        rest[: bool(opening)] = [_FIRST_VERB.sub(_agreeing, opening)]
        rest = [_LATER_VERB.sub(_agreeing, one) if isinstance(one, str) else one for one in rest]
    return ("you", *rest)
