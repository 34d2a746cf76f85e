"""Where the spaces go between tokens. `fuzznet fmt` and every quotation of a formula share this, so that formatting a
file changes nothing that players are told."""

from collections.abc import Callable, Sequence

from fuzznet_rules.language.parsing import lexer
from fuzznet_rules.language.parsing.driver import RESERVED, closes_bracket
from fuzznet_rules.language.parsing.lexer import Token
from fuzznet_rules.language.source import Span

_VALUE_WORDS = ("true", "false", "none", "me")


def spaced(tokens: Sequence[Token], is_name: Callable[[int], bool], after_value: bool = False) -> str:
    """The tokens on one line. `is_name` tells, by its index, a word that isn't a keyword. `after_value` is whether the
    line above ended in a value, which makes a minus sign at the start a subtraction."""
    parts: list[str] = []
    clings = True
    for at, token in enumerate(tokens):
        sign = token.text if token.kind == "symbol" else ""
        joins = clings or closes_bracket(token) or sign in (",", ":", ".") or (sign in ("(", "[") and after_value)
        parts += [token.text] if joins else [" ", token.text]
        clings = sign in ("(", "[", "{", ".") or (sign == "-" and not after_value)
        after_value = ends_value(token, is_name(at))
    return "".join(parts)


def ends_value(token: Token, is_name: bool) -> bool:
    if token.kind == "word":
        return is_name or token.text in _VALUE_WORDS
    return token.kind == "number" or closes_bracket(token)


def quoted(span: Span) -> str:
    """A formula on one line, without its comments, and spaced as `fuzznet fmt` would."""
    tokens = tuple(lexer.tokens(span.source, span.start, span.end))
    return spaced(tokens, lambda at: tokens[at].text not in RESERVED or (at > 0 and tokens[at - 1].text == "."))
