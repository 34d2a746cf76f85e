"""Writes folds out in full where that pays: where they are small, or where most of them then folds away.

What is written out depends only on the fold and the `Appetite`, so a game has the same intervals whatever it is
compiled for.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import All, Expr, Fold, FoldOperator, If, Some, operands
from fuzznet_rules.ir.scans import scan_of

_SAMPLE = 4
"""The size of the whole is judged from at least one part in this many, or from that many parts if that is fewer."""


class Appetite(NamedTuple):
    """Sizes count each operand of each different node."""

    small: int
    """Anything up to this size is written out."""
    large: int
    """So is anything up to this size that saves most of the work."""
    most_work: int
    """A fold that takes more work than this isn't tried."""
    keeps_scans: bool
    """Whether a fold over the cards of a pile stays as it is, so that native code can skip those that aren't there."""


FOR_PLAY = Appetite(400, 3_000, 300_000, keeps_scans=True)
FOR_PROOFS = Appetite(150_000, 150_000, 30_000_000, keeps_scans=False)
_SAVING = 4
_one_level: WeakKeyDictionary[Fold, Expr] = WeakKeyDictionary()


class Scale:
    """Weighs expressions as they come, and says when the whole can be seen to be too much."""

    def __init__(self, appetite: Appetite, work_when_rolled: int, parts: int) -> None:
        self._most = max(appetite.small, min(appetite.large, work_when_rolled // _SAVING))
        self._most_work = work_when_rolled // _SAVING
        self._small, self._parts, self._first = appetite.small, parts, 0
        self._seen: set[Expr] = set()
        self._size = self._work = self._count = 0

    def add(self, *roots: Expr) -> None:
        waiting, seen = list(roots), self._seen
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                self._size += len(below := operands(node))
                self._work += node.work if isinstance(node, Fold) else 0
                waiting += below

    def still_fits(self) -> bool:
        """Whether it may, now that one more part has been added. The first part pays for what all of them share."""
        self._count += 1
        size, count = self._size, self._count
        self._first = size if count == 1 else self._first
        if count > min(_SAMPLE, self._parts // _SAMPLE) and count > 1:
            size = max(size, (size - self._first) * (self._parts - 1) // (2 * count - 2))
        return size <= self._small or (size <= self._most and self._work <= self._most_work)


def _parts(fold: Fold) -> Iterator[Expr]:
    var = fold.var
    return (build.substitute(fold.body, {var: build.const(value)}) for value in range(var.low, var.high + 1))


def _earliest(parts: list[Expr], first: int) -> Expr:
    """The place of the first that holds, or else of the last. Later ones aren't looked at, so they can't fault."""
    if len(parts) == 1:
        return build.const(first)
    half = len(parts) // 2
    return build.choose(build.some(parts[:half]), _earliest(parts[:half], first), _earliest(parts[half:], first + half))


def joined(operator: FoldOperator, parts: Iterable[Expr]) -> Expr:
    """What a fold from 0 gives, whose body comes to these parts."""
    if operator == "every":
        return build.every(parts)
    if operator == "some":
        return build.some(parts)
    if operator == "sum":
        return build.total(parts)
    return _earliest([*parts, build.TRUE], 0) if operator == "first" else build.extreme(operator, list(parts))


def _joined(fold: Fold, parts: Iterable[Expr]) -> Expr:
    if fold.operator == "sum" and isinstance(fold.body, Fold) and fold.body.operator == "sum":
        return build.flat_total(parts)
    return build.shift(joined(fold.operator, parts), fold.var.low if fold.operator == "first" else 0)


def one_level(fold: Fold) -> Expr:
    """The fold written out, with any that it holds left as they are."""
    if fold not in _one_level:
        _one_level[fold] = _joined(fold, _parts(fold))
    return _one_level[fold]


def _guarded(fold: Fold, body: Expr) -> Expr:
    """The fold over `body`, with the opening conditions that are the same on every pass asked once, outside it."""
    if fold.operator == "every" and isinstance(body, Some):
        steady = next((at for at, part in enumerate(body.parts) if fold.var in part.variables), len(body.parts))
        return build.some(
            (*body.parts[:steady], build.fold("every", fold.var, build.some(body.parts[steady:]), fold.ends))
        )
    is_choice = isinstance(body, If) and body.otherwise is build.FALSE
    condition = body.condition if isinstance(body, If) and is_choice else body
    parts = condition.parts if isinstance(condition, All) else (condition,)
    steady = next((at for at, part in enumerate(parts) if fold.var in part.variables), len(parts))
    is_conditional = is_choice or isinstance(body, All)
    if not (steady and is_conditional and fold.operator in ("some", "sum")):
        return build.fold(fold.operator, fold.var, body, fold.ends)
    rest = build.every(parts[steady:])
    rest = build.choose(rest, body.then, build.FALSE) if isinstance(body, If) else rest
    given, inner = build.every(parts[:steady]), build.fold(fold.operator, fold.var, rest, fold.ends)
    return build.every((given, inner)) if inner.high <= 1 and not inner.low else build.choose(given, inner, build.FALSE)


class _TooMuch(Exception):
    pass


class Unroller:
    """Call it on an expression. It remembers what it has done."""

    def __init__(self, appetite: Appetite) -> None:
        self.appetite = appetite
        self._done: dict[Expr, Expr] = {}

    def __call__(self, node: Expr) -> Expr:
        if not node.loops:
            return node
        if (found := self._done.get(node)) is None:
            found = self._fold(node) if isinstance(node, Fold) else build.rewrite(node, self)
            self._done[node] = self._done[found] = found
        return found

    def _fold(self, fold: Fold) -> Expr:
        is_scanned = self.appetite.keeps_scans and (scan := scan_of(fold)) and scan.array.shape == "pile"
        if fold.work <= self.appetite.most_work and not is_scanned:
            try:
                return _joined(fold, self._weighed(fold))
            except _TooMuch:
                pass
        return _guarded(fold, self(fold.body))

    def _weighed(self, fold: Fold) -> Iterator[Expr]:
        scale = Scale(self.appetite, fold.work, fold.var.high - fold.var.low + 1)
        for part in map(self, _parts(fold)):
            scale.add(part)
            if not scale.still_fits():
                raise _TooMuch
            yield part
