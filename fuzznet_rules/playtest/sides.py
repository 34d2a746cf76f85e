"""Who plays against whom. A *side* is a team, a player who is in none, or everybody in a co-operative game."""

from fuzznet_rules.ir.program import Contest


def sides_of(contest: Contest) -> list[tuple[int, ...]]:
    """The seats of each, in the order of their first seats."""
    return list(dict.fromkeys(contest.side_of(seat) for seat in range(1, len(contest.compared) + 1)))
