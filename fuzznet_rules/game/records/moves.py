"""Finds the moves in one row of a record, with the numbers, bullets, seats and names that people put before them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fuzznet_rules.game.notation import UNKNOWN, fold
from fuzznet_rules.game.records.vocabulary import Vocabulary, nearest

_GAP = re.compile(r"[\s,;|]*")
_BULLET = re.compile(r"(?:[-*+>\u2022\u2023\u2043\u00b7\u25aa\u25cb\u25cf\u25e6\uf0b7]\s*|\[[ xX]\])+(?![0-9]+$)")
_NUMBER = re.compile(
    r"(?:(?:move|turn|round|step|no\.)\s*(?=[0-9]+\s*[-.:)]))?[(\[]?([0-9]{1,9})"
    r"(?:\s*(?:[.:)\]]+(?![0-9])|-(?![0-9]))|(?=[\s,;|]))",
    re.IGNORECASE,
)
_SEAT = re.compile(
    r"[(\[]?(?:(?:seat|player|p|s)[\s_]*([0-9]{1,6})|chance)\b(?:\s*\([^()]*\))?[)\]]?\s*(?:->|[-:.>])?", re.IGNORECASE
)
_NAME = re.compile(
    r"[(\[]([^\W\d][^()\[\]:,;]{0,40})[)\]]:?|([^\W\d][^{}:,;|]{0,40}?)\s*(?:(:)|\s->?\s|[,;|])",
)
_WORD = re.compile(r"\{[^{}]*\}|[^\s,;|{}]+|[{}]")
_REMARK = re.compile(r"\s*\((?:[^()]|\([^()]*\))*\)|\s+//.*")


class WrittenMove(NamedTuple):
    move: str
    """The move's text, which is empty if a seat stands alone."""
    number: int | None = None
    seat: int | None = None
    """The seat that the move is given to, or 0 for chance."""
    name: str | None = None


class _Scanner:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.words, self.at = text, vocabulary, 0

    def skip_gap(self, at: int) -> int:
        return found.end() if (found := _GAP.match(self.text, at)) else at

    def word(self, at: int) -> str:
        return found[0] if (found := _WORD.match(self.text, self.skip_gap(at))) else ""

    def starts_move(self, at: int) -> bool:
        return self.words.is_name(self.word(at).rstrip("."))

    def prefix(self, at: int) -> tuple[int, WrittenMove]:
        """Where the move itself starts, and what is said before it."""
        said = WrittenMove("")
        while True:
            at = self.skip_gap(at)
            # A move may be called `p1` or `turn`, and a player Mark.
            is_own = bool(self.words.lengths) and self.starts_move(at)
            nobody = said.seat is None and said.name is None
            if found := _BULLET.match(self.text, at):
                pass
            elif (found := _NUMBER.match(self.text, at)) and (not is_own or self.starts_move(found.end())) and nobody:
                number = int(found[1])
                said = said._replace(number=number) if said.number is None else said._replace(seat=number)
            elif (
                said.seat is None
                and (found := _SEAT.match(self.text, at))
                and (not is_own or found[0].endswith(":") or not self.is_move_at(at))
            ):
                said = said._replace(seat=int(found[1] or 0))
            elif said.name is None and (found := _NAME.match(self.text, at)) and self.is_name(found):
                said = said._replace(name=found[1] or found[2])
            else:
                return at, said
            at = found.end()

    def is_move_at(self, at: int) -> bool:
        return self.words.is_move(re.split("[,;|]", self.text[at : at + 200])[0])

    def is_name(self, found: re.Match[str]) -> bool:
        """Whether the match is a player's name, and not a move, however mistyped, that would then be lost."""
        name, after, lengths = found[1] or found[2], found.end(), self.words.lengths
        first, *rest = name.split()
        meant = nearest(fold(first), lengths)
        if any(map(self.words.is_argument, rest)) and (meant or len(rest) > 1 or first.islower()):
            return False
        if meant and 0 in lengths[meant] and (not found[3] or (first.islower() and (rest or first == meant))):
            return False
        if found[3]:
            return self.starts_move(after) or bool(nearest(fold(self.word(after)), lengths))
        if not lengths or not (self.starts_move(after) or _SEAT.match(self.text, self.skip_gap(after))):
            return False
        if self.words.is_name(name) and self.words.is_argument(self.word(after)):
            return False
        # A spreadsheet puts no space after a comma, but a person who lists moves does.
        is_listed = self.text[after - 1 : after + 1] == ", " or bool(rest)
        return not any(map(str.isdecimal, name)) and not (is_listed and name.islower())

    def move(self, number: int | None) -> str:
        """Takes words until the move has all that it needs and something else starts."""
        taken: list[str] = []
        while found := _WORD.match(self.text, at := self.skip_gap(self.at)):
            if taken and (remark := _REMARK.match(self.text, self.at)) and not _NUMBER.match(self.text, at):
                self.at = remark.end()
                continue
            if taken and self.ends_before(at, taken, number):
                break
            word = found[0].replace(";", ",")
            taken.append(word.removesuffix(".") if word[-2:-1].isalnum() else word)
            self.at = found.end()
        return " ".join(taken)

    def ends_before(self, at: int, taken: list[str], number: int | None) -> bool:
        word, is_apart = self.word(at), bool(self.text[self.at : at].strip())
        lengths = {0} if taken[0] == UNKNOWN else self.words.lengths.get(fold(taken[0]))
        if taken[-1] == UNKNOWN and is_apart and word != UNKNOWN and not self.words.is_argument(word):
            return True
        if lengths and len(taken) <= max(lengths) and self.words.is_argument(word):
            return False
        start, said = self.prefix(at)
        if word.isdecimal() and not self.text[at + len(word) :].lstrip().startswith(tuple(".):-")):
            return number is not None and said.number == number + 1 and start < len(self.text)
        if is_apart:
            return not (lengths and len(taken) <= min(lengths)) or start > at or self.starts_move(at)
        if not lengths:
            return said.number is not None and self.starts_move(start)
        return len(taken) > min(lengths) and self.starts_move(start) and " " not in (said.name or "")


def entries(text: str, vocabulary: Vocabulary) -> Iterator[WrittenMove]:
    if vocabulary.is_move(text):
        yield WrittenMove(text)
        return
    scanner, number = _Scanner(text, vocabulary), None
    while scanner.skip_gap(scanner.at) < len(text):
        scanner.at, said = scanner.prefix(scanner.at)
        number = number if said.number is None else said.number
        if (move := scanner.move(number)) or said.seat is not None:
            yield said._replace(move=move)
