"""Writes games of any size, each into a new folder."""

from math import isqrt
from pathlib import Path

_CARDS = """players {players}
> # Market
> Play a card for its coins, and draw another.
kind Card from "cards.csv" with worth: 1 to 9, wording: text
state stock: pile of Card = Card, seen by nobody
each player has hand: pile of Card, seen by owner
each player has played: pile of Card
each player has kept: pile of Card
each player has spent: pile of Card
each player has coins: 0 to 999
setup:
    for p in Player: deal 5 from stock to p.hand
turn:
    choose play(card in me.hand):
        move card from me.hand to me.played
        me.coins = min(me.coins + card.worth, 999)
{effects}    if count(me.played) == 3:
        choose keep(card in me.played): move card from me.played to me.kept
        move me.played to me.spent
    draw from stock to me.hand
end sold_out at once when count(stock) == 0 or count(me.kept) == 8
score money = me.coins
"""
_BOARD = """players 2
> # Five in a row
> Place stones until five lie in a line.
kind Line = 1 to {side}
state stone[Line, Line]: Player or none
picture stones "The board":
    show grid across Line down Line
    for x in Line, y in Line where stone[x, y] != none: mark x, y with disc for stone[x, y]
turn:
    choose place(x in Line, y in Line) where stone[x, y] == none: stone[x, y] = me
let has_five(right: 0 to 1, down: -1 to 1) =
    some x in Line, y in Line where x + 4 * right in Line and y + 4 * down in Line:
        every n in 0 to 4: stone[x + n * right, y + n * down] == me
let has_won = has_five(0, 1) or some down in -1 to 1: has_five(1, down)
end five at once when has_won
end full at once when no x in Line, y in Line: stone[x, y] == none
score win = if has_won then 1 else 0
"""
_CONNECTION = """players 2
> # Bridge
> Fill squares until they join the top to the bottom.
kind Line = 1 to {side}
kind Square = rows of x in Line, y in Line
state filled: set of Square
let beside(a: Square, b: Square) = abs(a.x - b.x) + abs(a.y - b.y) == 1
let row(y: Line) = {{square in Square where square.y == y}}
turn:
    choose fill(square in Square) where square not in filled: add square to filled
end bridged at once when connected(row(1), row({side}), filled, beside)
"""


def _write(folder: Path, text: str) -> None:
    folder.mkdir()
    claim = 'possible can_end "The game can end": game_over\n'
    (folder / "game.rules").write_text(f'language 1\ngame "Large"\n{text}{claim}', encoding="utf-8")


def cards(folder: Path, count: int, *, players: int = 2, effects: str = "") -> None:
    _write(folder, _CARDS.format(players=players, effects=effects))
    rows = (f"Card {at},{at % 9 + 1},Gain {at % 9 + 1} coins.\n" for at in range(count))
    (folder / "cards.csv").write_text("name,worth,wording\n" + "".join(rows), encoding="utf-8")


def effects(folder: Path, count: int, word: str = "if") -> None:
    """Writes 500 cards, of which `count` have an effect of their own."""
    lines = (
        f"        {word if at else 'if'} card == Card_{at}: me.coins = (me.coins * {at % 5 + 1} + {at}) mod 1000\n"
        for at in range(count)
    )
    cards(folder, 500, effects="".join(lines))


def chained_effects(folder: Path, count: int) -> None:
    effects(folder, count, "else if")


def board(folder: Path, spaces: int) -> None:
    _write(folder, _BOARD.format(side=isqrt(spaces)))


def connection(folder: Path, spaces: int) -> None:
    _write(folder, _CONNECTION.format(side=isqrt(spaces)))
