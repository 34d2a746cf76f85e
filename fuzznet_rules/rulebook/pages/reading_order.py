"""Puts an edition's declarations in the order in which a player reads them, as if it were the only edition."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.editions import Edition, name_of, named_parts
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.rulebook.pages.wording import edition_title

_Line = tuple[str | s.Expr, ...]
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
_NEW_BLOCK = re.compile(r"\s*(?:$|#|[-*+] |[0-9]+[.)] |\|)")
_KEPT_TOGETHER = (s.Action, s.Phase, s.Ending, s.Score, s.Term, s.Component, s.Team, s.Result, s.LowestWins, s.Payoff)


def _lines(prose: s.Template | None) -> Iterator[_Line]:
    line: list[str | s.Expr] = []
    for part in (*prose.parts, "\n") if prose else ():
        line.append(part)
        if part == "\n":
            yield tuple(line)
            line = []


def _level(line: _Line) -> int:
    return len(found[1]) if isinstance(line[0], str) and (found := _HEADING.match(line[0])) else 0


def _levels(node: s.Documented) -> list[int]:
    return [level for line in _lines(node.prose) if (level := _level(line))]


def _as_prose(like: s.Template, lines: Sequence[_Line]) -> s.Prose:
    return s.Prose(like.span, prose=s.Template(like.span, tuple(part for line in lines for part in line)))


def _headings_of(node: s.Documented) -> list[s.Documented]:
    """A node's headings alone. What stands under one needs it, whatever becomes of the rule it was written with."""
    lines = [line for line in _lines(node.prose) if _level(line)]
    return [_as_prose(node.prose, lines)] if node.prose and lines else []


def _sort(node: s.Node) -> object:
    return node.phase if isinstance(node, s.Phase) else type(node)


class ReadingOrder:
    """Orders each edition's declarations. The first edition reads as it is written. `warnings` are about prose that
    another edition's book leaves out."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._common = [one for one in rules.top_level if not isinstance(one, s.Header | s.Edition | s.Reading)]
        self.warnings: list[Diagnostic] = []

    def of(self, edition: Edition) -> list[s.Documented]:
        if edition is self._rules.edition(None):
            return list(edition.declarations)
        return [kept for one in self._placed(edition) if (kept := self._as_far_as_it_fits(one, edition))]

    def _placed(self, edition: Edition) -> list[s.Documented]:
        changes = edition.syntax.changes if edition.syntax else ()
        explained = {one.names[0].text: one for one in changes if isinstance(one, s.Remove) and one.prose}
        inherited = {one.span: one for one in edition.declarations}
        renamed = {name.text: one for one in edition.declarations if (name := name_of(one))}
        order: list[s.Documented] = []
        for old in self._placed(edition.parent) if edition.parent else self._common:
            name = name_of(old)
            new = inherited.get(old.span) or (renamed.get(name.text) if name else old)
            if new is None or (new.span != old.span and not _levels(new)):
                order += _headings_of(old)
            if new is not None:
                order.append(new)
            order += (explained[part.text] for part, _ in named_parts(old) if part.text in explained)
        self._add(order, changes)
        return order

    def _add(self, order: list[s.Documented], changes: Sequence[s.Node]) -> None:
        """Puts what an edition adds into `order`. An added rule of play ends the section of the last of its sort.
        Anything else stays by the change before it, or if it is code with no prose, by the change after it."""
        waiting: list[s.Documented] = []
        after = None
        for change in changes:
            node = change.replacement if isinstance(change, s.Replace) else change
            assert isinstance(node, s.Documented)
            at = next((at for at, one in enumerate(order) if one.span == node.span), None)
            if isinstance(change, s.Replace | s.Remove) or at is not None:
                if at is not None:
                    order[at:at], after, waiting = waiting, at + len(waiting) + 1, []
                continue
            waiting.append(node)
            if node.prose or isinstance(node, (*_KEPT_TOGETHER, s.Example, s.Picture, s.Ruling)):
                at = self._place_for(node, order, after)
                order[at:at], after, waiting = waiting, at + len(waiting), []
        order += waiting

    def _place_for(self, node: s.Documented, order: Sequence[s.Documented], after: int | None) -> int:
        alike = [at for at, one in enumerate(order) if isinstance(node, _KEPT_TOGETHER) and _sort(one) == _sort(node)]
        level = min(_levels(node), default=0)
        follows_turn = isinstance(node, s.Action) and after and _sort(order[after - 1]) in ("turn", s.Action)
        if after is not None and not level and (follows_turn or not alike):
            return after
        of_play = (at for at, one in enumerate(order) if isinstance(one, s.Action | s.Phase | s.Ending | s.Score))
        start = alike[-1] + 1 if alike else after or max(of_play, default=len(order) - 1) + 1
        if isinstance(node, s.Term | s.Component | s.Score | s.Ending | s.Winning) and not level:
            return start
        ends = (at for at in range(start, len(order)) if min(_levels(order[at]), default=9) <= (level or 6))
        return next(ends, len(order))

    def _as_far_as_it_fits(self, node: s.Documented, edition: Edition) -> s.Documented | None:
        """As much of a node as makes sense in an edition, which isn't checked against inherited prose, or against
        definitions that it doesn't use."""
        fits = self._rules.makes_sense_in
        if isinstance(node, s.Definition | s.Procedure) and not fits(edition, node):
            return next(iter(_headings_of(node)), None)
        if not (isinstance(node, s.Prose | s.Remove) and node.prose) or fits(
            edition, s.Prose(node.span, prose=node.prose)
        ):
            return node
        blocks: list[list[_Line]] = []
        for line in _lines(node.prose):
            if not blocks or _NEW_BLOCK.match(line[0] if isinstance(line[0], str) else "x") or blocks[-1] == [("\n",)]:
                blocks.append([])
            blocks[-1].append(line)
        kept: list[_Line] = []
        for block in blocks:
            if fits(edition, part := _as_prose(node.prose, block)):
                kept += block
                continue
            span = next(one.span for one in s.children(part.prose or part))
            message = f"this paragraph mentions what {edition_title(edition)} lacks, so that book leaves it out"
            advice = "make it a `passage NAME`, and `replace` or `remove` that in the edition"
            self.warnings.append(Diagnostic("left-out", message, span, advice, severity="warning"))
        return replace(node, prose=_as_prose(node.prose, kept).prose)
