"""Names characters that can't be told apart on screen, and knows what word processors turn plain ones into."""

import re
import unicodedata

PLAIN = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    "\u2192": "->", "\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u00d7": "*", "\u00f7": "/", "\u2026": "to",
}  # fmt: skip
SINGLE_QUOTES = "'`\u2018\u2019\u00ab\u00bb"
DOUBLE_QUOTES = '"\u201c\u201d\u201e'
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")


def visible(text: str) -> str:
    """The text with a space for each invisible character, apart from the joiners that some scripts are written with."""
    return "".join(" " if is_invisible(one) and one not in "\u200c\u200d" else one for one in text)


def spelling(character: str) -> str:
    """The character's escape. For one that JSON leaves unescaped, it is an escape that JSON reads."""
    return ascii(character)[1:-1] if character < " " else f"\\u{ord(character):04x}"


def spelled_out(text: str) -> str:
    """The text with an escape for each control character but tabs and line ends, and for all else that XML forbids."""
    return _CONTROL.sub(lambda found: spelling(found[0]), text)


def spelled_throughout(data: object) -> object:
    """Plain data, with each text in its lists and values `spelled_out`."""
    if isinstance(data, dict):
        return {key: spelled_throughout(value) for key, value in data.items()}
    if isinstance(data, list):
        return [*map(spelled_throughout, data)]
    return spelled_out(data) if isinstance(data, str) else data


def describe(character: str) -> str:
    if character.isascii() and character.isprintable():
        return f"`{character}`"
    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    return f"an invisible character ({name})" if is_invisible(character) else f"`{character}` ({name})"


def plain_form(character: str) -> str | None:
    """What was probably meant by the character, on a keyboard."""
    if not (character.isspace() or unicodedata.decomposition(character).startswith("<wide>")):
        return PLAIN.get(character)
    typed = unicodedata.normalize("NFKC", character)
    return typed if typed != character and typed.isascii() else None


def as_typed(text: str) -> str:
    """A setting or a move without what word processors and keyboards for other scripts add to it."""
    if text.isascii():
        return text
    visible = (one for one in text if unicodedata.category(one) != "Cf" or one in "\u200c\u200d")
    return unicodedata.normalize(
        "NFC", "".join(plain_form(one) or one if not one.isalpha() else one for one in visible)
    )
