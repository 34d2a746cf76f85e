"""The top-level values of one variant: its settings, kinds, boards and state, each worked out when first needed."""

from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import islice, permutations, product
from math import factorial, prod

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, FLAGS, NUMBER, PILES, Domain, RowSort, Sort
from fuzznet_rules.ir.expressions import Expr, Role
from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.cards.pile_layout import PileLayout
from fuzznet_rules.lowering.cell_layout import Ref
from fuzznet_rules.lowering.expressions.attributes import Attributes
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.histories import Histories
from fuzznet_rules.lowering.expressions.laid_tiles import LaidTiles
from fuzznet_rules.lowering.expressions.typed_values import ANY_NUMBER, read_setting
from fuzznet_rules.lowering.expressions.values import (
    Deck,
    Members,
    Scalar,
    Value,
    constant,
    fixed,
    single,
    within,
)
from fuzznet_rules.lowering.scoring import standings


class Declarations:
    def __init__(self, x: Evaluator, variant: Variant) -> None:
        self.x, self.variant = x, variant
        self.edition, self.layout, self.top = x.edition, x.layout, x.top
        kinds = x.edition.all(s.NamesKind)
        numbers = {one.text: at for at, one in enumerate((member for kind in kinds for member in kind.members), 1)}
        codes = (pair for kind in kinds for pair in zip(kind.members, kind.codes, strict=False))
        self.names = Sort(
            "name",
            ("none", *numbers),
            labels={numbers[name]: label for name, label in x.edition.labels.items()},
            codes={numbers[member.text]: code for member, code in codes if code},
        )
        self._numbers = {written: numbers[member.text] for written, (member, _) in x.edition.members.items()}
        self._kinds: dict[s.Rule, Domain] = {}
        self._refs: dict[s.Rule, Ref] = {}
        self._settings: dict[s.Setting, Scalar] = {}
        self.standings = cache(partial(standings, x))
        self.attributes = Attributes(x, self.names, variant)
        self.fixed_links: dict[tuple[str, Domain], list[tuple[int, int]]] = {}
        """What has been found out about relations that never change."""
        self.wire_tables: dict[tuple[range, range], tuple[int, ...]] = {}
        self.piles = PileLayout(x, self.names)
        self.histories = Histories(x)
        self.warnings: dict[Span, Diagnostic] = {}

    def value(self, name: str, env: Env) -> Value | None:
        """The value that the rules declare by this name, or None if they declare none."""
        if name in self._numbers:
            return Scalar(build.const(self._numbers[name]), self.names)
        match rule := self.edition.rules.get(name):
            case s.Setting():
                return self.setting(rule)
            case s.NamesKind() | s.SetKind() | s.RowsKind() | s.OrderingsKind():
                return Members(self.kind(rule))
            case s.State(per_player=False) | s.Note():
                return self.layout.read(self.ref(rule), env.moment)
            case s.Team():
                return Members(fixed(self.x.members(rule.members, self.top), rule.members.span))
            case s.Deck():
                return Deck(
                    name, self.layout.at(self.ref(rule).array, env.moment), self.x.constant(rule.face_up, self.top)
                )
            case s.Definition() | s.Measure():
                return self.x.apply(rule, (), env)
            case _:
                return None

    def field(self, expr: s.Field, player: Expr) -> Ref:
        state = self.edition.rules[expr.name.text]
        assert isinstance(state, s.State)
        return self.ref(state).at_place(
            build.shift(within(self.layout.seats, player, "the player", expr.base.span), -1)
        )

    def place(self, target: s.Expr, env: Env) -> Ref:
        """Where a piece of state, or a part of one, is kept."""
        if isinstance(target, s.Index):
            return self.place(target.base, env).at(self.x.expr(target.key, env), target.key.span)
        if isinstance(target, s.Field):
            return self.field(target, self.x.expr(target.base, env))
        state = self.edition.rules[target.span.text]
        assert isinstance(state, s.State)
        return self.ref(state)

    @cached_property
    def table(self) -> LaidTiles:
        """The table with no edge, for an edition that has one."""
        assert self.edition.table
        return LaidTiles(self.x, self.attributes, self.edition.table)

    @cached_property
    def wires(self) -> set[tuple[int, int]]:
        return {wire for board in self.edition.all(s.Board) for wire in self.wires_of(board)}

    def wires_of(self, board: s.Board) -> list[tuple[int, int]]:
        return [(self._numbers[wire.start.text], self._numbers[end.text]) for wire in board.wires for end in wire.ends]

    def setting(self, rule: s.Setting) -> Scalar:
        if rule not in self._settings:
            self._settings[rule] = self.set_to(rule, dict(self.variant.settings).get(rule.name.text))
        return self._settings[rule]

    def set_to(self, rule: s.Setting, asked: SettingValue | None) -> Scalar:
        domain = self.setting_domain(rule)
        value = self.default(rule) if asked is None else read_setting(rule.name.text, rule.name.span, domain, asked)
        return Scalar(build.const(value), domain.sort)

    def default(self, rule: s.Setting) -> int:
        value = within(self.setting_domain(rule), self.x.expr(rule.value, self.top), "this setting", rule.value.span)
        return constant(value, rule.value.span)

    def setting_domain(self, rule: s.Setting) -> Domain:
        if rule.type:
            return self.x.type_domain(rule.type)
        default = self.x.scalar(rule.value, self.top)
        if default.sort in (NUMBER, FLAG):
            return ANY_NUMBER if default.sort is NUMBER else FLAGS
        value = constant(default.expr, rule.value.span)
        kinds = (self.kind(kind) for kind in self.edition.all(s.NamesKind))
        if found := next((kind for kind in kinds if default.sort is self.names and value in kind.values), None):
            return found
        advice = f"write `setting {rule.name.text}: KIND = ...`"
        raise error("wrong-type", "this setting needs to say which values it can have", rule.name.span, advice)

    def kind(self, rule: s.Rule) -> Domain:
        if rule not in self._kinds:
            self._kinds[rule] = self._kind(rule)
        return self._kinds[rule]

    def _kind(self, rule: s.Rule) -> Domain:
        x = self.x
        if isinstance(rule, s.NamesKind):
            return Domain.of(self.names, [self._numbers[member.text] for member in rule.members])
        if isinstance(rule, s.SetKind):
            return x.domain(rule.value, self.top)
        keys, fields = None, tuple[str, ...]()
        if isinstance(rule, s.RowsKind):
            fields = tuple(binder.name.text for binder in rule.binders)
            found = islice(x.instances(rule.binders, self.top, rule.where), limits.COLLECTION_MEMBERS + 1)
            scalars = [[x.scalar(binder.name, env) for binder in rule.binders] for env in found]
            if not scalars:
                raise error("empty-kind", f"no row fits, so {rule.name.text} has no members", rule.name.span)
            parts, rows = (
                tuple(part.sort for part in scalars[0]),
                tuple(tuple(part.expr.low for part in row) for row in scalars),
            )
        else:
            assert isinstance(rule, s.OrderingsKind)
            items = x.domain(rule.items, self.top)
            keys = x.domain(rule.over, self.top) if rule.over else Domain(NUMBER, range(1, len(items) + 1))
            if len(keys) != len(items):
                message = f"{len(items)} things can't be ordered over {len(keys)} places"
                raise error("wrong-size", message, rule.span, "give both kinds the same number of members")
            if factorial(min(len(items), 20)) > limits.COLLECTION_MEMBERS:
                raise limits.too_large("there are too many orderings", limits.COLLECTION_MEMBERS, rule.items.span)
            parts, rows = (items.sort,) * len(items), tuple(permutations(items.values))
        if len(rows) > limits.COLLECTION_MEMBERS:
            raise limits.too_large("this kind has too many rows", limits.COLLECTION_MEMBERS, rule.name.span)
        x.step(rule.name.span, len(rows))
        names = ("none", *(" ".join(map(Sort.notation, parts, row)) for row in rows))
        labels = {
            number: " ".join(
                part.labels.get(one) or spoken(part.notation(one)) for part, one in zip(parts, row, strict=True)
            )
            for number, row in enumerate(rows if any(part.labels for part in parts) else (), 1)
        }
        sort = RowSort("row", names, rule.name.text, parts, rows, fields, keys, labels=labels)
        return Domain(sort, range(1, len(rows) + 1))

    def ref(self, rule: s.State | s.Note | s.Deck) -> Ref:
        if rule not in self._refs:
            self._refs[rule] = self._allocate(rule)
        return self._refs[rule]

    def _allocate(self, rule: s.State | s.Note | s.Deck) -> Ref:
        x, name = self.x, rule.name
        if isinstance(rule, s.Deck):
            cards = x.domain(rule.cards, self.top)
            if several := next((one for one in cards.values if self.piles.rows_of(cards.sort, one) > 1), None):
                message = (
                    f"a `deck` holds each card once, and the table has several rows for {cards.sort.words(several)}"
                )
                raise error("wrong-size", message, rule.cards.span, "keep the cards in a `pile of` them")
            return Ref(self.layout.add(name.text, [cards], PILES, "state", span=name.span))
        if rule.type.form == "pile" and isinstance(rule, s.State):
            return self.piles.allocate(rule)
        keys = rule.keys if isinstance(rule, s.State) else [binder.source for binder in rule.binders]
        axes = [self.layout.seats] if isinstance(rule, s.State) and rule.per_player else []
        axes += [x.domain(key, self.top) for key in keys]
        domain, is_set = x.type_domain(rule.type), rule.type.form == "set"
        initial = [cell for env in self._starts(rule, axes) for cell in self._start(rule, domain, env)]
        axes, domain = ([*axes, domain], FLAGS) if is_set else (axes, domain)
        role: Role = "state" if isinstance(rule, s.State) else "note"
        reset, seen_by = (rule.reset, rule.seen_by) if isinstance(rule, s.State) else (None, "all")
        return Ref(
            self.layout.add(
                name.text, axes, domain, role, initial, name.span, reset, "set" if is_set else None, seen_by
            ),
            is_set,
        )

    def _starts(self, rule: s.State | s.Note, axes: list[Domain]) -> Iterator[Env]:
        """The environments for a state's first value: one for each key, if the value depends on it."""
        written = rule.key_names if isinstance(rule, s.State) else ()
        names = tuple(name if name and self.edition.is_unused(name.text) else None for name in written)
        used = {one.text for one in s.descendants(rule.initial) if isinstance(one, s.Name)} if rule.initial else set()
        keys = axes[len(axes) - len(names) :]
        if not any(name and name.text in used for name in names):
            keys, names = [], ()
        if prod(map(len, keys)) > limits.POSITION_CELLS:
            raise limits.too_large("a position would hold too many values", limits.POSITION_CELLS, rule.name.span)
        for values in product(*(axis.values for axis in keys)):
            bound = zip(names, keys, values, strict=True)
            yield Env(self.top.me, {name.text: Scalar(build.const(at), axis.sort) for name, axis, at in bound if name})

    def _start(self, rule: s.State | s.Note, domain: Domain, env: Env) -> list[int]:
        if not (initial := rule.initial):
            return []
        if rule.type.form != "set":
            return [
                constant(within(domain, self.x.expr(initial, env), f"`{rule.name.text}`", initial.span), initial.span)
            ]
        start = fixed(self.x.members(initial, env), initial.span)
        for value in start.values[: limits.POSITION_CELLS]:
            constant(within(domain, build.const(value), "a member", initial.span), initial.span)
        return [int(start.find(value) >= 0) for value in domain.values[: limits.POSITION_CELLS]]

    def changed_settings(self) -> dict[str, SettingValue]:
        """The settings and attributes that differ from their defaults."""
        asked = [rule for rule in self.edition.all(s.Setting) if rule.name.text in dict(self.variant.settings)]
        changed = [*(rule.name.text for rule in asked if not self._is_default(rule)), *self.attributes.changed()]
        return {name: self.as_set(name) for name in changed}

    def as_set(self, name: str) -> SettingValue:
        """The value of a setting or of a member's attribute, as `--set` would give it."""
        rule = self.edition.rules.get(name)
        return single(self.setting(rule)).as_setting() if isinstance(rule, s.Setting) else self.attributes.as_set(name)

    def _is_default(self, rule: s.Setting) -> bool:
        value = self.setting(rule).expr.low
        try:
            return value == self.default(rule)
        except RulesError:
            return False  # Other settings have left no room for the default.
