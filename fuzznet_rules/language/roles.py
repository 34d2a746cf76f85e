"""Which declarations are the rules of play, and which only say something about them."""

from typing import Literal, assert_never

from fuzznet_rules.language import syntax as s


def role_of(declaration: s.Declaration) -> Literal["play", "support", "analysis", "presentation"]:
    """The declaration's role. `support` affects the game only as far as `play` uses it. The last two never do."""
    match declaration:
        case s.Phase() | s.Action() | s.Answer() | s.Ending() | s.Score() | s.Board():
            return "play"
        case s.TieBreak() | s.LowestWins() | s.Result() | s.Team() | s.Payoff():
            return "play"
        case s.Setting() | s.NamesKind() | s.SetKind() | s.RowsKind() | s.OrderingsKind():
            return "support"
        case s.State() | s.History() | s.Deck() | s.Definition() | s.Procedure() | s.Measure():
            return "support"
        case s.Claim() | s.Note() | s.Odds() | s.Strategy():
            return "analysis"
        case s.Prose() | s.Term() | s.Example() | s.Ruling() | s.Picture() | s.Announcement() | s.Component():
            return "presentation"
        case s.Look():
            return "presentation"
        case _:
            assert_never(declaration)
