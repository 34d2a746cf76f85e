"""Writes IR expressions as Python source. Nothing from a rule file reaches the source but integers."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, assert_never
from weakref import WeakKeyDictionary

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.searches import fewest_steps, longest_trail

DEEPEST = 24
"""Operands deeper than this move to a function of their own, since Python's parser limits nesting."""
LONGEST_SUM = 64
_LEAST_WORK, _DEEPEST_PART = 100, 60
_INFIX = {"mul": "*", "div": "//", "mod": "%", "eq": "==", "lt": "<", "le": "<="}


def _fault(site: e.Site, value: int) -> NoReturn:
    raise RuleFault(site, int(value))


class PythonModule:
    """Functions under construction, and the data they refer to by number."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._data: dict[object, str] = {}
        self.folds: dict[e.Expr, str] = {}
        """The name of each one's function."""
        self._serial = 0

    def fresh(self, prefix: str) -> str:
        self._serial += 1
        return f"{prefix}{self._serial}"

    def datum(self, value: object) -> str:
        return self._data.setdefault(value, f"d{len(self._data)}")

    def define(self, name: str, parameters: str, body: Iterable[str]) -> None:
        self.lines += [f"def {name}({parameters}):", *([f" {line}" for line in body] or [" pass"])]

    def run(self) -> dict[str, Callable[..., Any]]:
        namespace: dict[str, Any] = {name: value for value, name in self._data.items()}
        namespace.update(fault=_fault, apply=e.apply, linked=e.is_linked, steps=fewest_steps, trail=longest_trail)
        exec(compile("\n".join(self.lines), "<generated engine>", "exec"), namespace)
        return namespace


class PythonWriter:
    """Writes expressions over the position `s`, for a stretch of code in which the position doesn't change.

    A node used more than once among `roots` is saved in a temporary. `known` holds the temporaries that are sure to
    have been set by the point being written. Flags may come out as Python's `bool`.
    """

    def __init__(self, module: PythonModule, homes: Mapping[e.Var, str], roots: Iterable[e.Expr]) -> None:
        """A local with no home is a variable of the function."""
        self.module = module
        self.homes = homes
        self._lazy: dict[e.Expr, str] = {}
        """In a loop, where each fold that is the same on every pass is kept once it is known."""
        roots = list(roots)
        self.uses = Counter(roots)
        self.uses.update(operand for node in e.nodes(*roots) for operand in e.operands(node))

    def variable(self, var: e.Var) -> str:
        return self.homes.get(var) or f"v{var.number}"

    def cell(self, array: e.Array, index: e.Expr, known: dict[e.Expr, str], depth: int = 0) -> str:
        return f"s[{self._offset(array.base, index, known, depth)}]"

    def _offset(self, base: int, index: e.Expr, known: dict[e.Expr, str], depth: int) -> str:
        if isinstance(index, e.Const):
            return str(base + index.value)
        if isinstance(index, e.Sum) and len(index.terms) == 1:
            base, index = base + index.constant, index.terms[0]
        return self.write(index, known, depth) + (f"{base:+}" if base else "")

    def write(self, node: e.Expr, known: dict[e.Expr, str], depth: int = 0) -> str:
        if node in known:
            return known[node]
        if depth > DEEPEST and node.depth > 2:
            return self._outline(node)
        text = self._plain(node, known, depth + 1)
        if kept := self._lazy.get(node):
            text = f"({kept} if {kept} is not None else ({kept}:={text}))"
        if node.size > 2 and self.uses[node] > 1:
            known[node] = self.module.fresh("t")
            return f"({known[node]}:={text})"
        return text

    def _call(self, name: str, node: e.Expr) -> str:
        return f"{name}({','.join(['s', *map(self.variable, e.in_order(node.variables))])})"

    def _define(self, node: e.Expr, lines: list[str]) -> str:
        """Defines a function of the position and the node's variables, and returns its name."""
        name = self.module.fresh("f")
        self.module.define(name, ",".join(["s", *map(self.variable, e.in_order(node.variables))]), lines)
        return name

    def _outline(self, node: e.Expr) -> str:
        inner = PythonWriter(self.module, {}, [node])
        return self._call(inner._define(node, [f"return {inner.write(node, {})}"]), node)

    def _fold(self, node: e.Fold) -> str:
        self._lazy = {one: self.module.fresh("t") for one in e.steady_folds(node)}
        var, (first, last) = self.variable(node.var), (self.write(end, {}) for end in node.ends)
        body = self.write(node.body, {})
        start, step, result = {
            "every": ("", f"if not {body}:return 0", "1"),
            "some": ("", f"if {body}:return 1", "0"),
            "first": ("", f"if {body}:return {var}", str(node.var.high + 1)),
            "sum": ("r=0", f"r+={body}", "r"),
            "min": (f"r={node.high}", f"r=min(r,{body})", "r"),
            "max": (f"r={node.low}", f"r=max(r,{body})", "r"),
        }[node.operator]
        opening = [*(f"{one}=None" for one in self._lazy.values()), *filter(None, [start])]
        return self._define(node, [*opening, f"for {var} in range({first},{last}+1):", f" {step}", f"return {result}"])

    def _search(self, node: e.Steps | e.Trail) -> str:
        self._lazy = {one: self.module.fresh("t") for one in e.steady_folds(node)}
        opening, kept = [f"{one}=None" for one in self._lazy.values()], ",".join(self._lazy.values())
        graph, (one, other), points = (
            self.module.datum(node.graph),
            map(self.variable, node.bound),
            node.bound[1].high + 1,
        )
        first, second = (self.write(part, {}) for part in node.parts)
        if isinstance(node, e.Steps):
            step = [f"def step({one},{other}):", *([f" nonlocal {kept}"] if kept else []), f" return {second}"]
            return self._define(node, [*opening, *step, f"return steps({graph},{points},{first},step)"])
        lengths = ["a=[]", f"for {one} in range({len(node.graph)}):a.append({first})"]
        gates = ["b=[]", f"for {other} in range({points}):b.append({second})"]
        return self._define(node, [*opening, *lengths, *gates, f"return trail({graph},a,b)"])

    def _plain(self, node: e.Expr, known: dict[e.Expr, str], depth: int) -> str:
        match node:
            case e.Const():
                return str(node.value) if node.value >= 0 else f"({node.value})"
            case e.Var():
                return self.variable(node)
            case e.Load():
                return self.cell(node.array, node.index, known, depth)
            case e.Lookup():
                return f"{self.module.datum(node.table)}[{self._offset(0, node.index, known, depth)}]"
            case e.Sum():
                terms = [self.write(term, known, depth) for term in node.terms]
                if len(terms) > LONGEST_SUM:
                    return f"sum(({','.join(terms)}),{node.constant})"
                return f"({'+'.join(terms)}{f'{node.constant:+}' if node.constant else ''})"
            case e.Binary(operator=operator):
                left, right = self.write(node.left, known, depth), self.write(node.right, known, depth)
                if operator in ("min", "max"):
                    return f"{operator}({left},{right})"
                if operator == "bit":
                    return f"({left}>>{right}&1)"
                if operator in ("div", "mod") and node.right.low <= 0 <= node.right.high:
                    return f"apply('{operator}',{left},{right})"
                return f"({left}{_INFIX[operator]}{right})"
            case e.Not():
                return f"(not {self.write(node.operand, known, depth)})"
            case e.All() | e.Some():
                first = self.write(node.parts[0], known, depth)
                inner = dict(known)
                rest = [self.write(part, inner, depth) for part in node.parts[1:]]
                return f"({(' and ' if isinstance(node, e.All) else ' or ').join([first, *rest])})"
            case e.If():
                condition = self.write(node.condition, known, depth)
                then = self.write(node.then, dict(known), depth)
                return f"({then} if {condition} else {self.write(node.otherwise, dict(known), depth)})"
            case e.Checked():
                operand, name = self.write(node.operand, known, depth), self.module.fresh("t")
                site = self.module.datum(node.site)
                return f"({name} if {node.low}<=({name}:={operand})<={node.high} else fault({site},{name}))"
            case e.Named():
                return self.write(node.operand, known, depth)
            case e.Linked():
                flags = ",".join(self.write(one, known, depth) for one in node.open)
                return f"linked({self.module.datum(node.onward)},({flags}))"
            case e.Fold():
                if node not in self.module.folds:
                    self.module.folds[node] = PythonWriter(self.module, {}, e.operands(node))._fold(node)
                return self._call(self.module.folds[node], node)
            case e.Steps() | e.Trail():
                if node not in self.module.folds:
                    self.module.folds[node] = PythonWriter(self.module, {}, node.parts)._search(node)
                return self._call(self.module.folds[node], node)
            case _:
                assert_never(node)


def _stands_alone(node: e.Expr) -> bool:
    """Whether the node depends only on the position, and is large enough to repay a call. Calls can't nest far."""
    is_large = node.work >= _LEAST_WORK and not isinstance(node, e.Not | e.Named)
    return is_large and node.depth <= _DEEPEST_PART and not node.variables


class _PartWriter(PythonWriter):
    """Writes calls for the parts that stand alone. Each is compiled once, since claims have much in common and repeat
    it on many branches. `m` holds the values of those that have been worked out for this position."""

    def __init__(self, roots: Iterable[e.Expr]) -> None:
        super().__init__(PythonModule(), {}, ())
        waiting = list(roots)
        while waiting:
            self.uses[node := waiting.pop()] += 1
            if self.uses[node] == 1 and not _stands_alone(node):
                waiting += e.operands(node)

    def write(self, node: e.Expr, known: dict[e.Expr, str], depth: int = 0) -> str:
        if not _stands_alone(node):
            return super().write(node, known, depth)
        if node not in _parts:
            inner = _PartWriter(e.operands(node))
            lines = ["if part not in m:", f" m[part]={inner._plain(node, {}, 1)}", "return m[part]"]
            inner.module.define("part", "s,m", lines)
            _parts[node] = inner.module.run()["part"]
        return f"{self.module.datum(_parts[node])}(s,m)"


_parts: WeakKeyDictionary[e.Expr, Callable[..., int]] = WeakKeyDictionary()


def compile_expressions(*roots: e.Expr) -> Callable[[Any], tuple[int, ...]]:
    """A function from a position's cells to the value of each root, which must have no variables."""
    writer, known = _PartWriter(roots), dict[e.Expr, str]()
    values = "".join(f"+{writer.write(root, known)}," for root in roots)
    writer.module.define("values", "s", ["m={}", f"return ({values})"])
    return writer.module.run()["values"]
