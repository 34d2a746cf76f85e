"""Every rest of a small game, found with the referee, and from them the truth of its claims."""

from functools import cached_property
from heapq import heapify, heappop, heappush

from tests.agreement.meaning import View
from tests.agreement.referee import Choice, step
from tests.agreement.values import Fault, frozen


class Undecidable(Exception):
    """The game is too large, or has a fault that the language leaves open."""


def replay(referee, moves):
    """The rests of a game that ends exactly at a rest or a fault, and that fault. Each move must be legal."""
    rests, run, moves = [], referee.setup(), list(moves)
    found = step(run)
    while not isinstance(found, Fault):
        if isinstance(found, Choice):
            assert moves[0] in found.weights
            found = step(run, moves.pop(0))
            continue
        rests.append(found)
        if not moves:
            return rests, None
        assert not found.state["game_over"]
        found = step(run := referee.turn(found.state))
    assert not moves
    return rests, found


class Census:
    """A rest is a position together with the turn that led to it. `after[n]` holds the rests one turn on from `n`.
    `turns[n]` has, for each list of moves from there, the choice or the number of the rest that it leads to."""

    def __init__(self, referee, most_runs):
        self.referee = referee
        self.rests, self.depths, self.after = [], [], []
        self.faulty = False
        self._numbers, self._runs_left = {}, most_runs
        self.opening, self.turns, onward = self._ends(referee.setup, 0), [], {}
        for rest, depth in zip(self.rests, self.depths, strict=True):
            if (position := frozen(rest.state)) not in onward and not rest.state["game_over"]:
                onward[position] = self._ends(lambda state=rest.state: referee.turn(state), depth + 1)
            self.turns.append(onward.get(position, {}))
            self.after.append({one for one in self.turns[-1].values() if isinstance(one, int)})

    @cached_property
    def lengths(self):
        """The fewest moves to each rest."""
        found, waiting = {}, [(len(moves), end) for moves, end in self.opening.items() if isinstance(end, int)]
        heapify(waiting)
        while waiting:
            length, at = heappop(waiting)
            if at not in found:
                found[at] = length
                for moves, end in self.turns[at].items():
                    if isinstance(end, int):
                        heappush(waiting, (length + len(moves), end))
        return found

    def number(self, rest):
        return self._numbers[self._key(rest)]

    @staticmethod
    def _key(rest):
        return frozen(rest.state), frozen(rest.last), rest.played

    def _ends(self, begin, depth):
        ends, waiting = {}, [()]
        while waiting:
            self._runs_left -= 1
            found = step(run := begin())
            for move in (moves := waiting.pop()):
                found = step(run, move)
            if self._runs_left < 0 or not getattr(found, "certain", True):
                raise Undecidable
            if isinstance(found, Fault):
                self.faulty = True
            elif isinstance(found, Choice):
                ends[moves] = found
                waiting += [(*moves, move) for move in found.weights]
            else:
                if self._numbers.setdefault(self._key(found), len(self.rests)) == len(self.rests):
                    self.rests.append(found)
                    self.depths.append(depth)
                ends[moves] = self.number(found)
        return ends

    def where(self, expr, names):
        return {at for at, rest in enumerate(self.rests) if self.referee.says(expr, rest, names)}

    def leading_to(self, goals):
        """The rests from which one of `goals` is at least one turn away."""
        found = set()
        while goals := {at for at, after in enumerate(self.after) if at not in found and after & goals}:
            found |= goals
        return found

    def _can_reach(self, turn, seat, wanted, moves=()):
        if not isinstance(found := turn.get(moves), Choice):
            return found in wanted
        ways = (self._can_reach(turn, seat, wanted, (*moves, move)) for move in found.weights)
        return any(ways) if found.actor == seat else all(ways)

    def _unforced(self, claim, names):
        """The rests at which a claim about what must come, or what a seat can force or keep, is false."""
        referee, everywhere = self.referee, set(range(len(self.rests)))
        seat = claim.by and referee.value(claim.by, View({}, names=names)).order
        later, keeping, good = referee.looks_back(claim.body), claim.form == "can keep", None
        goals = (
            self.where(claim.body, names)
            if not (keeping and later)
            else {
                at for at, rest in enumerate(self.rests) if rest.last is None or referee.says(claim.body, rest, names)
            }
        )
        onward = everywhere if keeping else set()
        while good != (good := goals & onward if keeping else goals | onward):
            onward = {
                at for at, turn in enumerate(self.turns) if (self._can_reach(turn, seat, good) if turn else keeping)
            }
        if not claim.whenever:
            return (
                set() if self._can_reach(self.opening, seat, good) else {at for at in everywhere if not self.depths[at]}
            )
        return self.where(claim.whenever, names) - (onward if later else good)

    def evidence(self, claim, names):
        """The rests that witness a `possible` claim, or that refute any other. Raises `Fault` if the claim can."""
        if claim.form == "possible":
            first = self.where(claim.body, names)
            return first & self.leading_to(self.where(claim.later, names)) if claim.later else first
        if claim.form == "still possible":
            goals = self.where(claim.body, names)
            hopeful = self.leading_to(goals) | (set() if self.referee.looks_back(claim.body) else goals)
            return self.where(claim.whenever, names) - hopeful
        if claim.form in ("sooner or later", "can force", "can keep"):
            return self._unforced(claim, names)
        return {at for at, rest in enumerate(self.rests) if self.referee.breaks(claim, rest, names)}
