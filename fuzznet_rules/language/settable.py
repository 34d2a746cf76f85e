"""What `--set` can name: a setting, or one member's attribute, as in `Smithy.cost`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError, did_you_mean, error
from fuzznet_rules.language.editions import Edition


class MemberAttribute(NamedTuple):
    member: s.Name
    attribute: s.Parameter

    def __str__(self) -> str:
        return f"{self.member.text}.{self.attribute.name.text}"


def _folded(text: str) -> str:
    return " ".join(text.replace("_", " ").split()).casefold()


def _member(edition: Edition, typed: str) -> tuple[s.Name, s.NamesKind] | None:
    """The member with this name, code or label. Letter case counts only where it must."""
    labelled = ((edition.members[name], label) for name, label in edition.labels.items())
    spellings = [*((found, name) for name, found in edition.members.items()), *labelled]
    exact = [found for found, spelling in spellings if spelling == typed]
    close = {found for found, spelling in spellings if _folded(spelling) == _folded(typed)}
    return exact[0] if exact else close.pop() if len(close) == 1 else None


def attribute_named(edition: Edition, name: str) -> MemberAttribute | None:
    member, _, wanted = (part.strip() for part in name.rpartition("."))
    if not member or not (found := edition.members.get(member) or _member(edition, member)) or found[1].lattice:
        return None
    close = [one for one in found[1].attributes if _folded(one.name.text) == _folded(wanted)]
    close.sort(key=lambda one: one.name.text != wanted)
    return MemberAttribute(found[0], close[0]) if close else None


def settable(edition: Edition, name: str) -> str | None:
    """The name as the rules write it, if the edition has such a thing to set."""
    if isinstance(edition.rules.get(name), s.Setting):
        return name
    close = sorted(one.name.text for one in edition.all(s.Setting) if one.name.text.casefold() == name.casefold())
    return close[-1] if close else str(found) if (found := attribute_named(edition, name)) else None


def _with_attributes(editions: Sequence[Edition]) -> Iterator[s.NamesKind]:
    return (kind for one in editions for kind in one.all(s.NamesKind) if kind.attributes and not kind.lattice)


def not_settable(editions: Sequence[Edition], name: str) -> RulesError:
    member, dot, wanted = (part.strip() for part in name.rpartition("."))
    if not dot:
        known = {setting.name.text for one in editions for setting in one.all(s.Setting)}
        advice = did_you_mean(name, known) or f"the settings are: {', '.join(sorted(known)) or 'none'}"
        for kind in _with_attributes(editions):
            if any(_folded(one.name.text) == _folded(name) for one in kind.attributes):
                advice = f"an attribute is set for one member, as in {kind.members[0].text}.{name}"
        return error("bad-setting", f"there is no setting called `{name}`", help=advice)
    if not (found := next(filter(None, (_member(one, member) for one in editions)), None)):
        members = [one.text for kind in _with_attributes(editions) for one in kind.members]
        return error("bad-setting", f"there is no member called `{member}`", help=did_you_mean(member, members))
    own = [] if found[1].lattice else [one.name.text for one in found[1].attributes]
    advice = did_you_mean(wanted, own) or f"those that can be set are: {', '.join(own) or 'none'}"
    return error("bad-setting", f"`{found[0].text}` has no attribute called `{wanted}` to set", help=advice)
