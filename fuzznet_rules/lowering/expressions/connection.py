"""Lowers `connected` to a search of a graph that is known before the game starts.

A link, a start or an end that depends on the position becomes a point of its own, which is open only when it holds.
"""

from collections.abc import Sequence
from itertools import compress, product

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import PLAYER, Domain
from fuzznet_rules.ir.expressions import Expr, Var, nodes
from fuzznet_rules.ir.tabulation import is_pure, rows
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, Value, as_members, fixed, within

_MOST_SEATS = 6


def let_named(x: Evaluator, written: s.Expr) -> s.Definition | None:
    """The `let` that an argument of a search names, with or without its first arguments."""
    rule = x.edition.rules.get((written.name if isinstance(written, s.Call) else written).span.text)
    return rule if isinstance(rule, s.Definition) and rule.parameters else None


def completed(x: Evaluator, written: s.Expr, last: Sequence[Scalar], env: Env) -> Value:
    """The value of the `let_named`, for the arguments that are written and then the `last`."""
    rule, given = let_named(x, written), written.arguments if isinstance(written, s.Call) else ()
    assert rule and rule.parameters
    arguments = [x.argument(one, value, env) for one, value in zip(rule.parameters, given, strict=False)]
    for one, item in zip(rule.parameters[len(given) :], last, strict=True):
        fitted = within(x.type_domain(one.type), item.expr, f"`{one.name.text}`", written.span)
        arguments.append(Scalar(fitted, item.sort))
    return x.apply(rule, arguments, env)


def leads_to(x: Evaluator, relation: s.Expr, spaces: Domain, places: Sequence[Var], env: Env) -> Expr:
    """Whether the `let` says that the space at the first place leads to that at the second."""
    holds = completed(x, relation, [Scalar(build.nth(spaces, place), spaces.sort) for place in places], env)
    assert isinstance(holds, Scalar)
    return holds.expr


def fixed_links(declared: Declarations, relation: s.Expr, spaces: Domain, env: Env) -> list[tuple[int, int]] | None:
    """Each pair of spaces of which the first leads to the second, unless that depends on the position."""
    x, name = declared.x, relation.span.text
    is_same_everywhere = not (x.uses_me(relation) or x.locals_in(relation, env))
    if is_same_everywhere and (name, spaces) in declared.fixed_links:
        return declared.fixed_links[name, spaces]
    if let_named(x, relation):
        places = [build.variable("space", 0, len(spaces) - 1) for _ in range(2)]
        if not (is_pure(holds := leads_to(x, relation, spaces, places, env)) and holds.variables <= {*places}):
            return None
        limits.check_work(len(spaces) ** 2 * len(nodes(holds)), relation.span, 20 * limits.CONSTANT_WORK)
        found = zip(spaces.values, rows(holds, places), strict=True)
        links = [(start, end) for start, row in found for end in compress(spaces.values, row)]
    elif name == "wired":
        links = sorted(declared.wires)
    else:
        table, span = declared.attributes.of(name), relation.span
        around = {one: fixed(as_members(table.get(build.const(one), span), span), span) for one in spaces.values}
        links = [(start, end) for start, ends in around.items() for end in ends.values]
    links = [link for link in links if all(spaces.find(end) >= 0 for end in link)]
    if is_same_everywhere:
        declared.fixed_links[name, spaces] = links
    return links


def _links(declared: Declarations, relation: s.Expr, spaces: Domain, env: Env) -> dict[tuple[int, int], Expr]:
    if (found := fixed_links(declared, relation, spaces, env)) is not None:
        return dict.fromkeys(found, build.TRUE)
    x = declared.x
    places, links = [build.variable("space", 0, len(spaces) - 1) for _ in range(2)], dict[tuple[int, int], Expr]()
    holds = leads_to(x, relation, spaces, places, env)
    for pair in product(range(len(spaces)), repeat=2):
        x.step(relation.span)
        link = build.substitute(holds, dict(zip(places, map(build.const, pair), strict=True)))
        if link is not build.FALSE:
            links[spaces.values[pair[0]], spaces.values[pair[1]]] = link
    return links


def connected(declared: Declarations, call: s.Call, env: Env) -> Expr:
    """Lowers a call of `connected`. A search for one player, such as `me`, is a choice between a search for each seat.
    A solver could not otherwise tell that it is the same search as in a claim about that seat."""
    x = declared.x
    named = {
        name: value.expr
        for name, value in x.locals_in(call, env).items()
        if isinstance(value, Scalar) and value.sort is PLAYER
    }
    players = [*named.values(), env.me] if x.uses_me(call) else [*named.values()]
    unknown = {one for one in players if one.low < one.high}
    if len(unknown) != 1 or (player := unknown.pop()).faults or player.low < 1 or player.high > _MOST_SEATS:
        return _search(declared, call, env)

    def for_seat(seat: Expr) -> Expr:
        known = {name: Scalar(seat, PLAYER) for name, one in named.items() if one is player}
        return _search(declared, call, Env(seat if env.me is player else env.me, {**env.locals, **known}, env.moment))

    found = for_seat(build.const(player.high))
    for seat in map(build.const, reversed(range(player.low, player.high))):
        found = build.choose(build.equal(player, seat), for_seat(seat), found)
    return found


def _search(declared: Declarations, call: s.Call, env: Env) -> Expr:
    x = declared.x
    starts, ends, through = (x.members(one, env) for one in call.arguments[:3])
    spaces = through.universe
    if len(spaces) > limits.SPACES:
        raise limits.too_large("there are too many spaces to look for a connection in", limits.SPACES, call.span)
    if not len(spaces):
        return build.FALSE
    points = {space: point for point, space in enumerate(spaces.values, 2)}
    is_open = [build.TRUE, build.TRUE, *(through.known(build.const(space)) for space in points)]
    onward: list[list[int]] = [[] for _ in is_open]

    def join(start: int, end: int, condition: Expr) -> None:
        if condition is build.TRUE:
            onward[start].append(end)
        elif condition is not build.FALSE:
            onward[start].append(len(onward))
            onward.append([end])
            is_open.append(condition)

    for space, point in points.items():
        join(0, point, starts.has(build.const(space)))
        join(point, 1, ends.has(build.const(space)))
    for (start, end), link in _links(declared, call.arguments[3], spaces, env).items():
        if link.faults:  # It isn't asked about spaces that the chain can't use.
            link = build.every((is_open[points[start]], is_open[points[end]], link))
        join(points[start], points[end], link)
    x.step(call.span, len(is_open))
    return build.linked(tuple(map(tuple, onward)), tuple(is_open))
