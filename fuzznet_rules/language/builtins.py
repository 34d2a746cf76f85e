"""The names that every rule set can use without declaring them. A declaration of the same name takes their place."""

from fuzznet_rules.language import types as t

VALUES: dict[str, tuple[t.Type, str]] = {
    "players": (t.NUMBER, "How many are playing."),
    "Player": (t.Set(t.PLAYER), "The players, in seat order."),
    "flag": (t.Set(t.FLAG), "`false` and `true`."),
    "to_move": (t.PLAYER, "The player whose turn it is, or is about to be."),
    "first_round": (t.FLAG, "Whether the first round is still going on."),
    "end_triggered": (t.FLAG, "Whether an `end` rule has been triggered."),
    "game_over": (t.FLAG, "Whether the game has finished."),
    "winners": (t.Set(t.PLAYER), "Who won. Empty until the game is over."),
    "deciding_line": (t.NUMBER, "Which tie-break line decided the game, counting from 1; otherwise 0."),
    "mover": (t.PLAYER, "In a claim or note: the player who has just had a turn."),
}

FUNCTIONS: dict[str, tuple[tuple[str, ...], str]] = {
    "seat": (("number",), "The player in that seat, counting from 1."),
    "next_player": (("player",), "The player in the next seat, going round."),
    "count": (("set or table",), "How many members or entries there are."),
    "sum": (("numbers",), "The total of a set or table of numbers."),
    "min": (("number", "number"), "The smaller of two numbers."),
    "max": (("number", "number"), "The larger of two numbers."),
    "abs": (("number",), "The number without its sign."),
    "rank": (("value", "kind"), "Where the value comes in the kind, counting from 1."),
    "nth": (("kind", "number"), "The member of the kind at that place, counting from 1."),
    "wired": (("space", "space"), "Whether a board has a line from the first space to the second."),
    "face_up": (("deck",), "The cards in the deck's face-up row."),
    "draw_pile": (("deck",), "The cards still to be drawn."),
    "discards": (("deck",), "The cards in the deck's discard pile."),
    "retired": (("deck",), "The cards that have left the game."),
    "total": (("player",), "The player's score, as if the game ended now."),
    "ended_by": (("end rule",), "Whether that `end` rule is the one that was triggered."),
    "before": (("value",), "In a claim or note: the value as it was when the last turn began."),
    "played": (("move name",), "In a claim or note: whether a move of that name was made in the last turn."),
}

DECK_PILES = ("draw_pile", "face_up", "discards", "retired")
DRAW_MOVE = "draw"
SHAPES = ("badge", "cross", "disc", "highlight", "ring", "square", "text")
