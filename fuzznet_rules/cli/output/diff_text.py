"""Writes a comparison for the terminal, or as Markdown for a pull request."""

import re
from collections.abc import Iterator, Sequence

from fuzznet_rules.compare.report import Comparison, Difference, GameSearch, VerdictChange
from fuzznet_rules.game.records.record import Record
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.phrases import counted


class Plain:
    def heading(self, title: str) -> str:
        return f"\n{title}\n{'-' * len(title)}"

    def item(self, text: str) -> str:
        return text

    def paragraph(self, text: str) -> str:
        return text

    def block(self, lines: Sequence[str], language: str) -> str:
        return "\n".join(f"    {line}".rstrip() for line in lines)


class Markdown(Plain):
    """The style for a pull request. All text is escaped, so a rule file can't add markup, links or mentions."""

    def heading(self, title: str) -> str:
        return f"\n### {self._inline(title)}\n"

    def item(self, text: str) -> str:
        return f"- {self._inline(text)}"

    def paragraph(self, text: str) -> str:
        return f"\n{self._inline(text)}\n"

    def block(self, lines: Sequence[str], language: str) -> str:
        fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
        return "\n".join(["", f"{fence}{language}", *lines, fence, ""])

    def _inline(self, text: str) -> str:
        def escaped(found: re.Match[str]) -> str:
            if found[1]:
                return found[1]
            return f"{found[0]}&#8203;" if found[0] in "@#" else "&#8203;:" if found[0] == ":" else f"\\{found[0]}"

        return re.sub(r"(`[^`]+`(?!`))|[\\`*_\[\]<>&|~$@#!]|:(?=//)", escaped, " ".join(text.split()))


def _in(edition: str | None) -> str:
    return f" in {edition}" if edition else ""


def _verdicts(changes: Sequence[VerdictChange], style: Plain) -> Iterator[str]:
    alike: dict[tuple[bool, str, str | None, str | None], dict[str, list[str]]] = {}
    for one in changes:
        counts = alike.setdefault((one.as_expected, one.claim, one.old, one.new), {}).setdefault(one.edition, [])
        counts.append(str(one.players))
    for (as_expected, claim, old, new), where in sorted(alike.items(), key=lambda pair: pair[0][0]):
        places = "; ".join(
            f"{edition}, {' or '.join(counts)} {'player' if counts == ['1'] else 'players'}"
            for edition, counts in where.items()
        )
        alarm = "" if as_expected else ", which is NOT what the rules claim"
        yield style.item(f"`{claim}` was {old or 'not there'}, and is {new or 'gone'}{alarm} ({places})")


def _effort(search: GameSearch) -> str:
    if search.exhaustive:
        return f"no game differs. Every position was tried, in {counted(search.moves, 'move')}."
    tried = []
    if search.depth:
        tried.append(f"every opening of {counted(search.depth, 'move')}")
    if search.known_games:
        tried.append(f"{counted(search.known_games, 'game')} from the verifier")
    tried.append(f"{counted(search.games, 'random game')}, of which {search.finished:,} finished")
    return f"no difference found in {counted(search.moves, 'move')}: {'; '.join(tried)}."


def _game(variant: Variant, difference: Difference, shortest: bool, style: Plain) -> Iterator[str]:
    length = counted(len(difference.moves), "move")
    remark = " No shorter game shows it." if shortest else ""
    yield style.paragraph(f"{variant}: they differ after {length}.{remark}")
    width = max(map(len, difference.shown), default=0)
    movers = (f"  # seat {seat}" if seat else "" for seat in difference.movers)
    moves = [f"{move:<{width}}{who}".rstrip() for move, who in zip(difference.shown, movers, strict=True)]
    if moves:
        yield style.block(Record.of(variant, moves).text().splitlines(), "text")
    for age, does, changes in (
        ("old", difference.old, difference.old_changes),
        ("new", difference.new, difference.new_changes),
    ):
        yield style.item(f"The {age} version {does}." + (f" Only there: {'; '.join(changes)}." if changes else ""))


def _lines(comparison: Comparison, style: Plain) -> Iterator[str]:
    yield style.paragraph(f"From `{comparison.old}` to `{comparison.new}` (seed {comparison.seed}).")
    if not comparison.rules:
        yield style.paragraph("The two versions say the same.")
    else:
        yield style.heading("Rules")
    for rule in comparison.rules:
        yield style.item(f"`{rule.rule}`{_in(rule.edition)}: {rule.change} (`{rule.file}:{rule.line}`)")
        yield style.block(rule.lines, "diff")
    if comparison.settings:
        yield style.heading("Settings")
    for one in comparison.settings:
        was, now = (f"`{one.old}`" if one.old else "not there"), (f"`{one.new}`" if one.new else "gone")
        yield style.item(f"`{one.setting}`{_in(one.edition)} was {was}, and is {now}")
    if comparison.verdicts is not None:
        yield style.heading("Verdicts")
        yield from list(_verdicts(comparison.verdicts, style)) or [style.paragraph("None changed.")]
        if comparison.exit_code:
            state = "fails" if comparison.exit_code == 1 else "has something undecided"
            yield style.paragraph(f"The new version {state}; `fuzznet verify` shows why.")
    if comparison.rules or comparison.searches:
        yield style.heading("Games")
        if comparison.same_play:
            yield style.paragraph(f"{', '.join(comparison.same_play)}: no rule of play changed.")
        elif not comparison.searches:
            yield style.paragraph("The versions have no edition and player count in common.")
    for search in comparison.searches:
        if search.difference:
            yield from _game(search.variant, search.difference, search.exhaustive, style)
        else:
            yield style.paragraph(f"{search.variant}: {_effort(search)}")
        yield ""


def written(comparison: Comparison, style: Plain) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(_lines(comparison, style))).strip("\n")
