"""What a variant's verdicts, or an example's, depend on in the rule files, apart from where it is written.

This is taken from the syntax tree, so it needs no compiling. Whatever is not known to be beside the point counts.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from hashlib import sha256

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import reads_first_round

_PROSE_FIELDS = ("prose", "other_words")
_ASIDES = s.Prose | s.Term | s.Ruling | s.Example | s.Odds
_BLOCKS = s.Step | s.If | s.For | s.Repeat | s.KeepRepeating | s.As | s.Choice | s.Option | s.TakeAction
_NEVER_QUOTED = s.Declaration | s.Scenario | _BLOCKS
"""A message may quote any other node just as it was typed."""


def digest_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


@lru_cache(maxsize=256)
def _line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", text))]


def place_of(span: Span) -> tuple[str, int, int]:
    """The span's file, line and column. It is far quicker than asking each of many spans."""
    starts = _line_starts(span.source.text)
    line = bisect_right(starts, span.start)
    return span.file, line, span.start - starts[line - 1] + 1


@dataclass(frozen=True)
class Outline:
    """A digest of one part of the rules, and all the places in it. Parts with one digest have matching places."""

    digest: str
    spans: tuple[Span, ...] = ()

    @cached_property
    def lines(self) -> dict[tuple[str, int], list[int]]:
        """By file and line, the numbers of the spans that start there."""
        found = defaultdict(list)
        for number, span in enumerate(self.spans):
            found[place_of(span)[:2]].append(number)
        return dict(found)


def _outline(root: s.Node) -> Outline:
    said: list[object] = []
    spans: list[Span] = []
    waiting: list[object] = [root]
    while waiting:
        part = waiting.pop()
        if isinstance(part, s.Node):
            said.append((type(part).__name__, "" if isinstance(part, _NEVER_QUOTED) else part.span.text))
            waiting += (getattr(part, name) for name in part.__dataclass_fields__ if name not in _PROSE_FIELDS)
        elif isinstance(part, Span):
            spans.append(part)
        elif isinstance(part, Iterable) and not isinstance(part, str):
            said.append([len(items := list(part))])
            waiting += items
        else:
            said.append(part)
    return Outline(digest_of(said), tuple(spans))


class Outlines:
    """The outlines of one rule set. Two variants or examples with the same digests, in order, come out the same."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._of = cache(_outline)
        self._setting = cache(self._surroundings)

    def of_edition(self, edition: Edition) -> list[Outline]:
        def outline(one: s.Declaration) -> Outline:
            if isinstance(one, s.Claim) and not one.is_made_in(edition.name):
                return Outline(digest_of("left out", one.name.text, one.title.raw), (one.span,))
            return self._of(one)

        return [self._setting(edition), *(outline(one) for one in edition.declarations if not isinstance(one, _ASIDES))]

    def of_example(self, example: s.Example) -> list[Outline]:
        """A given position has to meet the `always` and `never` claims. The others are nothing to an example."""
        edition = self._rules.edition_of(example)
        needed = (
            one
            for one in edition.declarations
            if not isinstance(one, _ASIDES)
            if not isinstance(one, s.Claim) or (one.form in ("always", "never") and one.is_made_in(edition.name))
        )
        return [self._setting(edition), self._vocabulary, self._of(example), *map(self._of, needed)]

    def _surroundings(self, edition: Edition) -> Outline:
        """What an edition takes from its asides, and from the rest of the rule set."""
        rules = self._rules
        digest = digest_of(
            edition.name,
            list(rules.editions),
            rules.player_counts,
            sorted(edition.rules),
            reads_first_round(rules, edition),
            sorted(set(_uses_of_piles(edition))),
        )
        return Outline(digest, (Span(rules.sources[0], 0, 0),))

    @cached_property
    def _vocabulary(self) -> Outline:
        """What an example takes from every edition: the words that tell a refused move from a misspelt one, and whether
        any position is given."""
        rules, words = self._rules, list[object]()
        nodes = [node for top in rules.top_level for node in s.descendants(top)]
        own = [{node for one in it.declarations for node in s.descendants(one)} for it in rules.editions.values()]
        for node in nodes:
            if isinstance(node, s.Option):
                words.append((node.name.text, [node in one for one in own]))
            elif isinstance(node, s.NamesKind):
                words.append([member.text for member in node.members])
            elif isinstance(node, s.Deck) or (isinstance(node, s.State) and node.type.form == "pile"):
                words.append(node.name.text)
        return Outline(digest_of(words, any(one.scenario.given is not None for one in rules.scenarios())))


def _uses_of_piles(edition: Edition) -> Iterator[str]:
    """How a pile is laid out depends on all that is done with it, even in an example."""
    if any(state.type.form == "pile" for state in edition.all(s.State)):
        for node in (node for one in edition.declarations for node in s.descendants(one)):
            if isinstance(node, s.PileStatement) or (isinstance(node, s.Call) and node.name.text == "top"):
                yield node.span.text
