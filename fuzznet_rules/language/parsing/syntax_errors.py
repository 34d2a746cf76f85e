"""Says in plain words where reading stopped and what could have come next. Lark's token names never leave here."""

from collections.abc import Sequence

from fuzznet_rules.language import characters
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.parsing.driver import Stuck, keywords
from fuzznet_rules.language.parsing.lexer import Line, Token
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.source import Span

_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "MOVES": "a move",
    "_NL": "the end of the line",
    "_INDENT": "an indented block",
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_AFTER_A_VALUE = {":", ",", ")", "]", "}", "=", "then", "else", "times", "with", "from", "face", "becomes"}
_COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
_FROM_PROGRAMMING = {
    "while": "every loop has a limit: write `repeat up to N times:`, and leave it with `stop repeating`",
    "until": "every loop has a limit: write `repeat up to N times:`, and leave it with `stop repeating`",
    "return": "a `let` is its own value; in a turn, write `end the turn`",
    "break": "write `stop repeating`",
    "continue": "put the rest of the loop under an `if`",
    "pass": "write `do nothing`, or `choose pass` for a move",
}


def after(token: Token) -> Span:
    return Span(token.span.source, token.span.end, token.span.end)


def accepted_words(stuck: Stuck) -> list[str]:
    return sorted(word for word, terminal in keywords().items() if terminal in stuck.accepted)


def _expected(stuck: Stuck) -> str:
    words = accepted_words(stuck)
    if {"NAME", "NUMBER"} <= stuck.accepted:
        return "a value"
    if "refill" in words:
        return "a statement, such as `x = 1`, `if`, `for` or `choose`"
    if "*" in words:
        words = [word for word in words if word in _AFTER_A_VALUE]
    options = [f"`{word}`" for word in words] + [text for name, text in _DESCRIPTIONS.items() if name in stuck.accepted]
    return listed(options, "or") if 0 < len(options) <= 7 else ""


def _stray(token: Token) -> Diagnostic:
    text, code = token.text, "stray-character"
    if text in characters.DOUBLE_QUOTES:
        advice = 'text must end with `"` on the line where it starts'
        return Diagnostic("unclosed-quote", "this quotation mark has no partner", token.span, advice)
    if text[0].isdigit() and text.isascii():
        if "." in text:
            advice = "count in smaller units, such as halves or per cent"
            return Diagnostic("syntax", f"`{text}` is not a whole number, and all numbers must be", token.span, advice)
        advice = "a name must start with a letter; to multiply, write `*`"
        return Diagnostic("syntax", f"`{text}` is neither a number nor a name", token.span, advice)
    if len(text) > 1:
        return Diagnostic(code, f"`{text}` has no meaning here", token.span)
    hint = "delete it" if characters.is_invisible(text) else None
    if text in characters.SINGLE_QUOTES:
        hint = 'text goes in double quotes: "like this"'
    elif plain := characters.plain_form(text):
        hint = f"type `{plain}` instead"
    return Diagnostic(code, f"{characters.describe(text)} has no meaning here", token.span, hint)


def describe(stuck: Stuck, lines: Sequence[Line], *, in_braces: bool = False) -> Diagnostic:
    token, line = stuck.token, lines[stuck.line]
    match stuck.obstacle:
        case "bracket":
            advice = f"add `{_CLOSERS[token.text]}`; if it goes on over several lines, indent them"
            return Diagnostic("unclosed-bracket", f"this `{token.text}` is never closed", token.span, advice)
        case "level":
            advice = "line it up with the statement that it follows"
            return Diagnostic("indentation", "this line is not level with any line above it", token.span, advice)
        case "tabs":
            message = "this line and the one above it are indented with different mixes of tabs and spaces"
            return Diagnostic("indentation", message, token.span, "indent with spaces only, or with tabs only")
        case "end of line" if "_INDENT" in stuck.accepted:
            advice = "indent the lines that belong to it by four more spaces"
            return Diagnostic("indentation", "an indented block must follow this `:`", token.span, advice)
        case "end of line" | "end of block":
            what = "the value in these braces" if in_braces else f"this {stuck.obstacle.split()[-1]}"
            wanted = _expected(stuck)
            return Diagnostic("syntax", f"{what} ends too soon" + (wanted and f"; expected {wanted}"), after(token))
    if token.kind == "stray":
        return _stray(token)
    if token is lines[0].tokens[0] and not in_braces:
        advice = "if it belongs to the rule above, indent it; if it is prose, start the line with `>`"
        return Diagnostic("syntax", f"no declaration starts with `{token.text}`", token.span, advice)
    if token.kind == "prose":
        advice = (
            "prose goes above a rule, a `step` or a `require`; to compare, put the `>` at the end of the line above"
        )
        return Diagnostic("stray-prose", "prose can't stand here", token.span, advice)
    if token.text in ")]}" and token.kind == "symbol" and not _is_opened(lines, token):
        return Diagnostic("unclosed-bracket", f"this `{token.text}` closes nothing", token.span)
    wanted = _expected(stuck)
    message = f"`{token.text}` is out of place here" + (wanted and f"; expected {wanted}")
    return Diagnostic("syntax", message, token.span, _advice(token, line))


def _is_opened(lines: Sequence[Line], closer: Token) -> bool:
    before = [one.text for line in lines for one in line.tokens if one.span.start < closer.span.start]
    return sum(map(before.count, _CLOSERS)) > sum(map(before.count, _CLOSERS.values()))


def _advice(token: Token, line: Line) -> str | None:
    if token.text in _COMPARISONS and any(one.text in _COMPARISONS for one in line.tokens if one is not token):
        return "compare two things at a time: write `a < b and b < c`"
    if token.text in ("else", "otherwise") and token is line.tokens[0]:
        return f"line it up with its `{'if' if token.text == 'else' else 'choose'}`, straight after that block"
    return None


def foreign_statement(line: Line) -> Diagnostic | None:
    """The error for a line that starts as it would in a programming language, or None for any other."""
    first = line.tokens[0]
    if line.indent and first.text in _FROM_PROGRAMMING:
        return Diagnostic("syntax", f"there is no `{first.text}` statement", first.span, _FROM_PROGRAMMING[first.text])
    return None
