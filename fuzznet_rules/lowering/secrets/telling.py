"""Decides who hears a sentence: those who know its values, and that play has come to it."""

from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.readings import told_values
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.lowering.secrets.cues import Displayed, Said
from fuzznet_rules.lowering.secrets.knowledge import Knowledge
from fuzznet_rules.lowering.secrets.sight import Seers


class Sentence(NamedTuple):
    """A text and who hears it. `warning` is for one that its writer may well have meant for more ears."""

    text: ir.Text
    hearers: Seers
    warning: Diagnostic | None = None


def sentences(cue: Said | Displayed, known: Knowledge) -> list[Sentence]:
    """The cue's sentences, of which no seat hears more than one. The first is for onlookers too."""
    return [_said(cue, known)] if isinstance(cue, Said) else _displayed(cue, known)


def _said(cue: Said, known: Knowledge) -> Sentence:
    sight, values = known.sight, list(told_values(cue.text))
    hearers, message = sight.both([cue.audience, known.way, known.seers(values)]), None
    if cue.is_move:
        return Sentence(cue.text, hearers)
    if doubt := next((one for one in known.doubts if not known.includes(one.seers, cue.speaker)), None):
        message = f"this isn't told to a player who can't see {doubt.secret}, since it would give that away"
    elif hearers == sight.nobody:
        message = f"no player is told this, since it shows {known.blame(values)[1]}"
    advice = "to tell everybody, write `reveal` in place of `say`"
    warning = Diagnostic("secret", message, cue.span, advice, severity="warning") if message else None
    return Sentence(cue.text, hearers, warning)


def _displayed(cue: Displayed, known: Knowledge) -> list[Sentence]:
    """The sentences that go with something shown. Each of the audience hears the first of the wording, `plain` and
    `bare` that gives nothing else away. What a seat is shown is filed under its wording, so that gives away no more
    than the values in it do."""
    sight, found, left = known.sight, list[Sentence](), cue.audience
    for text in filter(None, (cue.wording, cue.plain, cue.bare)):
        hearers = left
        if text is not cue.bare:
            is_filed = text is cue.wording and all(part in cue.bare for part in text if isinstance(part, ir.Shown))
            hearers = sight.both([left, sight.everybody if is_filed else known.way, known.seers(told_values(text))])
        if not found or hearers != sight.nobody:
            found.append(Sentence(text, hearers))
        left = tuple(
            build.FALSE if one is hears else build.every((one, build.negate(hears)))
            for one, hears in zip(left, hearers, strict=True)
        )
    return found
