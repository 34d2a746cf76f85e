"""How a game stands, or how it came out, in one line."""

from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.ir.program import Team
from fuzznet_rules.ir.results import GameResult
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.language.phrases import sentence_case


def seen_scores(position: Position, seat: int) -> list[int | None]:
    """Each seat's score, with None for a score that is kept from this seat."""
    return [*position.scores] if seat == ONLOOKER else position.view(seat).scores


def team_total(team: Team, scores: list[int | None]) -> int | None:
    own = [scores[seat - 1] for seat in team.seats]
    return None if None in own else sum(filter(None, own))


def _result(playable: Playable, position: Position, result: GameResult) -> str:
    """The result in words, adding whether everybody won or lost where the rules' own words may leave that unsaid."""
    program, words = playable.program, playable.view.result(cells_of(position))
    if set(result.outcomes) == {"lost"}:
        verdict = "everybody loses"
    elif set(result.outcomes) == {"won"} and (program.players > 1 or program.contest.is_cooperative):
        verdict = "everybody wins"
    else:
        return words
    return words if verdict in words.casefold() else f"{words}. {sentence_case(verdict)}"


def standing(playable: Playable, position: Position, seat: int = ONLOOKER) -> str:
    program, scores = playable.program, seen_scores(position, seat)
    if result := position.result:
        parts = [f"The game is over: {_result(playable, position, result)}"]
    else:
        parts = [f"The game is not over: {f'seat {position.player}' if position.player else 'chance'} is to move"]
        parts += map(sentence_case, playable.view.seating(cells_of(position)))

    def has(name: str, points: int | None) -> str:
        return f"{name} has {'a secret score' if points is None else points}"

    if program.score_lines:
        title = "Scores, where the lowest wins" if program.contest.lowest_wins else "Scores"
        parts.append(f"{title}: " + ", ".join(has(f"seat {at}", points) for at, points in enumerate(scores, 1)))
        if teams := program.contest.teams:
            parts.append("Teams: " + ", ".join(has(team.title, team_total(team, scores)) for team in teams))
    if position.payoffs:
        parts.append("Payoffs: " + ", ".join(f"seat {at} gets {paid}" for at, paid in enumerate(position.payoffs, 1)))
    return ". ".join(parts) + "."
