"""Names characters that can't be told apart on screen, and knows what word processors turn plain ones into."""

import unicodedata

PLAIN = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    "\u2192": "->", "\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u00d7": "*", "\u00f7": "/", "\u2026": "to",
}  # fmt: skip
SINGLE_QUOTES = "'`\u2018\u2019\u00ab\u00bb"
DOUBLE_QUOTES = '"\u201c\u201d\u201e'


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")


def visible(text: str) -> str:
    """With a space for each invisible character, apart from the joiners that some scripts are written with."""
    return "".join(" " if is_invisible(one) and one not in "\u200c\u200d" else one for one in text)


def describe(character: str) -> str:
    if character.isascii() and character.isprintable():
        return f"`{character}`"
    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    return f"an invisible character ({name})" if is_invisible(character) else f"`{character}` ({name})"


def plain_form(character: str) -> str | None:
    """What was probably meant, on a keyboard."""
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
