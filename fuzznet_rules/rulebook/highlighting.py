"""Colours rule source with Pygments. Installing fuzznet registers the lexer, so ```rules blocks use it too."""

import re
from typing import ClassVar

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Whitespace

from fuzznet_rules.language.parsing.table_cache import grammar_text

_KEYWORDS = sorted(set(re.findall(r'"([a-z]+)"', grammar_text())))


class RulesLexer(RegexLexer):
    name = "fuzznet rules"
    aliases: ClassVar = ["rules"]
    filenames: ClassVar = ["*.rules"]
    tokens: ClassVar = {
        "root": [
            (r"^[ \t]*>(?!=).*", String.Doc),
            (r"#.*", Comment),
            (r'"[^"\n]*"', String),
            (r"\.\w+", Name),
            (words(_KEYWORDS, suffix=r"\b(?![\[(.]|\s*[-+]?=)"), Keyword),
            (r"[0-9]+\b", Number),
            (r"\w+", Name),
            (r"\n|[ \t]+", Whitespace),
            (r".", Operator),
        ]
    }


def highlighted(source: str) -> Markup:
    return Markup(highlight(source, RulesLexer(), HtmlFormatter(nowrap=True)).rstrip())
