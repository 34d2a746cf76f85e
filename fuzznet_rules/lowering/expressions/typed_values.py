"""Reads the values that are typed after `--set`."""

import re

from fuzznet_rules.ir.domains import FLAG, NUMBER, Domain
from fuzznet_rules.ir.variant import SettingValue, setting_text
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.expressions.values import words

ANY_NUMBER = Domain(NUMBER, range(-limits.LARGEST_NUMBER, limits.LARGEST_NUMBER + 1))
_FLAG_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def read_setting(name: str, span: Span, domain: Domain, asked: SettingValue) -> int:
    text = " ".join(setting_text(asked).split())
    if domain.sort is NUMBER:
        matches = [int(text)] if re.fullmatch(r"[-+]?[0-9]{1,16}", text) and int(text) in domain.values else []
    else:
        wanted = _FLAG_WORDS.get(text.casefold(), text) if domain.sort is FLAG else text
        spellings = ((value, (domain.sort.notation(value), domain.sort.words(value))) for value in domain.values)
        matches = [value for value, own in spellings if wanted.casefold() in map(str.casefold, own)]
        matches.sort(key=lambda value: domain.sort.notation(value) != wanted)
    if not matches:
        allowed = "a whole number" if domain is ANY_NUMBER else words(domain)
        names = map(domain.sort.notation, () if domain.sort is NUMBER else domain.values)
        advice = did_you_mean(text, names) or f"it can be: {allowed}"
        if domain.sort is NUMBER and not re.fullmatch(r"[-+]?[0-9]+", text):
            advice += ", written with digits only"
        raise error("bad-setting", f"`{name}` can't be `{text}`", span, advice)
    return matches[0]


def read_several(name: str, span: Span, domain: Domain, asked: SettingValue) -> list[int]:
    """The values of a set, a pile or a list: `wool+ore`, `{wool, ore}` or `none`."""
    text = setting_text(asked).strip().strip("{}[]").strip()
    parts = [] if text.casefold() in ("", "none") else re.split("[+,]", text)
    return [read_setting(name, span, domain, part) for part in parts]
