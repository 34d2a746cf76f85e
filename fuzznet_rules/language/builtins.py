"""The names that every rule set can use without declaring them. A declaration of the same name takes their place."""

from enum import Enum

from fuzznet_rules.language import types as t


class BuiltinValue(Enum):
    def __init__(self, word: str, type: t.Type, meaning: str) -> None:
        self.word, self.type, self.meaning = word, type, meaning

    PLAYERS = "players", t.NUMBER, "How many are playing."
    SEATS = "Player", t.Set(t.PLAYER), "The players, in seat order."
    FLAG = "flag", t.Set(t.FLAG), "`false` and `true`."
    NUMBER = "number", t.Set(t.NUMBER), "As a type: any number, up to a million either side of 0."
    TO_MOVE = "to_move", t.PLAYER, "The player whose turn it is, or is about to be."
    FIRST_ROUND = "first_round", t.FLAG, "Whether the first round is still going on."
    END_TRIGGERED = "end_triggered", t.FLAG, "Whether an `end` rule has been triggered."
    GAME_OVER = "game_over", t.FLAG, "Whether the game has finished."
    WINNERS = "winners", t.Set(t.PLAYER), "Who won. Empty until the game is over."
    DECIDING_LINE = "deciding_line", t.NUMBER, "Which tie-break line decided the game, counting from 1; otherwise 0."
    IN_PLAY = "in_play", t.Set(t.PLAYER), "The players who haven't been eliminated."
    FIRST_PLAYER = "first_player", t.PLAYER, "The player who had the first turn, or is to have it."
    COORDINATES = (
        "Coordinate",
        t.Set(t.NUMBER),
        "Each column or row that a laid tile could come to.",
    )
    LAST_LAID = "last_laid", t.UNKNOWN, "The place of the tile that was laid last, or `none`."
    MOVER = "mover", t.PLAYER, "In a claim or note: the player who has just had a turn."


class BuiltinFunction(Enum):
    def __init__(self, word: str, parameters: tuple[str, ...], meaning: str) -> None:
        self.word, self.parameters, self.meaning = word, parameters, meaning

    SEAT = "seat", ("number",), "The player in that seat, counting from 1."
    NEXT_PLAYER = "next_player", ("player",), "The next player who is in play, going round."
    TEAM_OF = "team_of", ("player",), "The player and their partners."
    COUNT = "count", ("set or table",), "How many members or entries there are."
    SUM = "sum", ("numbers",), "The total of a set or table of numbers."
    MIN = "min", ("number", "number"), "The smaller of two numbers."
    MAX = "max", ("number", "number"), "The larger of two numbers."
    ABS = "abs", ("number",), "The number without its sign."
    RANK = "rank", ("value", "kind"), "Where the value comes in the kind, counting from 1."
    NTH = "nth", ("kind", "number"), "The member of the kind at that place, counting from 1."
    WIRED = "wired", ("space", "space"), "Whether a board has a line from the first space to the second."
    CONNECTED = (
        "connected",
        ("starts", "ends", "through", "neighbours"),
        "Whether a chain of neighbours runs from one of the starts to one of the ends, all within `through`.",
    )
    REGION = (
        "region",
        ("start", "through", "neighbours"),
        "The spaces that a chain of neighbours leads to from the start, all within `through`.",
    )
    DISTANCE = (
        "distance",
        ("start", "ends", "through", "neighbours"),
        "The fewest steps from the start to one of the ends, each onto a space of `through`, or else -1.",
    )
    LONGEST_TRAIL = (
        "longest_trail",
        ("links", "ends", "through", "length"),
        "The length of the longest way that uses no link twice, and passes only points of `through`.",
    )
    OFFSET = "offset", ("square", "right", "up"), "The square that lies so far away, or `none` off the board."
    BETWEEN = "between", ("square", "square"), "The squares between two that lie on one row, column or diagonal."
    NEAREST = (
        "nearest",
        ("square", "right", "up", "among"),
        "The first of those squares that is met by taking that step again and again, or `none`.",
    )
    RUN = (
        "run",
        ("square", "right", "up", "among"),
        "How many of those squares lie in an unbroken line through this one, going that way and the opposite way.",
    )
    PLACE_AT = "place_at", ("column", "row"), "The place of the tile that lies there, or `none`."
    IS_GAP = (
        "is_gap",
        ("column", "row"),
        "Whether no tile lies there, and one lies beside it. The first is at 0, 0.",
    )
    CAN_ACT = "can_act", ("player",), "Whether `take an action` would offer the player any move."
    CAN_PLAY = "can_play", ("player", "action"), "Whether the player could take that action, with those arguments."
    AFTERWARDS = "afterwards", ("condition",), "As a requirement: whether it will hold once the move has been made."
    TIMES_SEEN = "times_seen", ("history",), "How often the history's values, as they are now, have been remembered."
    COPIES = "copies", ("card", "pile"), "How many of that card the pile holds."
    COVERS = "covers", ("pile", "cards"), "Whether the pile holds all of those cards, with as many copies of each."
    TOP = "top", ("pile",), "The card that was last put on top of the pile."
    FACE_UP = "face_up", ("deck",), "The cards in the deck's face-up row."
    DRAW_PILE = "draw_pile", ("deck",), "The cards still to be drawn."
    DISCARDS = "discards", ("deck",), "The cards in the deck's discard pile."
    RETIRED = "retired", ("deck",), "The cards that have left the game."
    TOTAL = "total", ("player",), "The player's score, as if the game ended now."
    ENDED_BY = "ended_by", ("end rule",), "Whether that `end` rule is the one that was triggered."
    BEFORE = "before", ("value",), "In a claim or note: the value as it was when the last turn began."
    PLAYED = "played", ("move name",), "In a claim or note: whether a move of that name was made in the last turn."


VALUES = {one.word: one for one in BuiltinValue}
FUNCTIONS = {one.word: one for one in BuiltinFunction}
DECK_PILES = ("draw_pile", "face_up", "discards", "retired")
DECLINE_MOVE = "decline"
DRAW_MOVE = "draw"
SHAPES = ("badge", "card", "cross", "die", "disc", "figure", "highlight", "house", "ring", "square", "text", "tower")
COMPONENT_SHAPES = ("badge", "board", "card", "cross", "die", "disc", "figure", "house", "ring", "square", "tower")
STYLES = ("cards", "tokens", "tiles", "playing cards", "chess pieces", "dice")
LOOK_LINES = ("name", "corner", "caption", "text", "colour", "icon", "art", "front", "back", "size")
PATTERNS = ("chequers", "crossings")
SIDES = ("top", "right", "bottom", "left")
CARD_SIZES = {
    "poker": (63.5, 88.9),
    "bridge": (57.15, 88.9),
    "mini": (44.45, 63.5),
    "square": (63.5, 63.5),
    "tarot": (69.85, 120.65),
}
"""In millimetres."""
