"""Checks a `show` rule."""

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.checker.context import Surroundings
from fuzznet_rules.language.checker.expressions import ExpressionChecker
from fuzznet_rules.language.diagnostics import did_you_mean
from fuzznet_rules.language.phrases import listed


def check_look(x: ExpressionChecker, look: s.Look, scope: Surroundings) -> None:
    analysis, subject = x.analysis, look.subject
    state = x.edition.rules.get(subject.text) if isinstance(subject, s.Name) else None
    if isinstance(subject, s.Name) and isinstance(state, s.State):
        analysis.link(subject, state.name)
        subject = state.type.values
    item = x.item(subject, scope)
    inner = x.declare(look.each, item, scope) if look.each else scope
    if look.style and look.style not in builtins.STYLES:
        advice = did_you_mean(look.style, builtins.STYLES) or f"write {listed(builtins.STYLES, 'or')}"
        analysis.report("bad-look", f"nothing can be shown as `{look.style}`", look.span.first_line, advice)
    pictures = {one.name.text: one for one in x.edition.all(s.Picture)}
    for line in look.lines:
        if (word := line.word.text) not in builtins.LOOK_LINES:
            advice = did_you_mean(word, builtins.LOOK_LINES) or f"write {listed(builtins.LOOK_LINES, 'or')}"
            analysis.report("bad-look", f"a face has no `{word}`", line.word.span, advice)
        elif isinstance(line.value, s.Template):
            x.template(line.value, inner)
        elif word == "art" and line.value.text in pictures:
            analysis.link(line.value, pictures[line.value.text].name)
        elif word == "art":
            x.unknown("picture", line.value, pictures)
        else:
            advice = f'write `{word} "{line.value.text}"`'
            analysis.report("bad-look", "these words need quotation marks", line.value.span, advice)
        if line.condition:
            x.expect(line.condition, t.FLAG, inner)
