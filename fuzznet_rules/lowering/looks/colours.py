"""Reads the colours that the rules give, and picks those that they leave open."""

from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.source import Span

_BY_NAME = {
    "red": "#cf3b36", "orange": "#ee8a2e", "yellow": "#f2c531", "green": "#3b9a55", "blue": "#2f72c8",
    "purple": "#8452b5", "violet": "#8452b5", "pink": "#ee8fb5", "brown": "#8a5a35", "grey": "#8d949b",
    "gray": "#8d949b", "black": "#2b2d33", "white": "#f4f2ec", "gold": "#e5b53b", "silver": "#bfc5cc",
    "copper": "#c27c4a", "teal": "#1f8f8f",
}  # fmt: skip
_PALETTE = (
    "#2f72a8",
    "#b5483c",
    "#3f8f57",
    "#d9a321",
    "#7d54a8",
    "#1f8a8a",
    "#c9692c",
    "#b44f86",
    "#5c6f7c",
    "#7f8f2f",
)


def named_colour(words: str) -> str:
    """The colour of something that is simply called red or blue, or else nothing."""
    return _BY_NAME.get(words.casefold(), "")


def picked_colour(number: int) -> str:
    return _PALETTE[number % len(_PALETTE)]


def css_colour(words: str) -> str:
    """The colour as `#rrggbb`, or nothing if this isn't one."""
    from PIL.ImageColor import getrgb

    try:
        return "#{:02x}{:02x}{:02x}".format(*(min(part, 255) for part in getrgb(words.replace(" ", ""))))
    except ValueError:
        return ""


def read_colour(words: str, span: Span) -> str:
    if words.strip() and not (named_colour(words.strip()) or css_colour(words)):
        from PIL.ImageColor import colormap

        advice = did_you_mean(words, colormap) or "write a name such as skyblue, or a code such as #b9d99a"
        raise error("bad-look", f"`{words}` is not a colour", span, advice)
    return named_colour(words.strip()) or css_colour(words)
