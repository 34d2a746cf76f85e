"""The page that says what is verified."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from markupsafe import Markup

from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.replay import Replay, replay
from fuzznet_rules.ir.piles import ALL_CARDS_KEPT
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import player_counts, sentence, sentence_case, spoken
from fuzznet_rules.rulebook.pages.outline import Page, Passage, slug
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter, source_of
from fuzznet_rules.rulebook.pages.verdicts import Objection, VerdictRow, objections_to, rows_of
from fuzznet_rules.rulebook.pages.viewer import GameOnShow
from fuzznet_rules.rulebook.pages.wording import edition_title, variant_words
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.verify.reports.model import Report, Result
from fuzznet_rules.verify.verdicts import SECRETS_KEPT

_OBLIGATIONS = {
    ALL_CARDS_KEPT[0]: "Between turns, the piles hold just the cards that the game started with.",
    SECRETS_KEPT[0]: "Two positions that look the same to the player to move offer them the same moves.",
}


def games_of(result: Result) -> list[list[str]]:
    """The moves of a result's games. It takes two to show that the moves on offer give a secret away."""
    return [moves for moves in (result.moves, result.other_moves) if moves is not None]


def on_show(row: VerdictRow, result: Result, number: int) -> GameOnShow:
    """How to offer the result's game of that number."""
    claimed = f"Never: {row.title}" if row.claim and row.claim.form == "never" else row.title
    title = f"Counterexample to “{claimed}”" if result.verdict == "refuted" else row.title
    name, games = slug(" ".join([result.claim, *map(str, result.for_.values())])), games_of(result)
    if games[1:]:
        name, title = (f"{name}-other", f"{title}: the other game") if number else (name, f"{title}: one game")
    verdict = "The claim is false." if result.verdict == "refuted" else sentence(row.title)
    is_pursuit = row.claim is None or row.claim.form in ("still possible", "sooner or later", "can force", "can keep")
    why = " ".join(filter(None, (verdict, sentence(spoken(result.reason)) if is_pursuit else result.why)))
    length = len(games[number])
    return GameOnShow(name, title, length if result.moment is None or number else min(result.moment, length), why)


def what_is_verified(writer: PassageWriter, page: Page, report: Report) -> Iterator[PagePart]:
    """The parts of the page of verdicts. Every game is played again here. Verdicts that don't belong to exactly these
    rules are not shown at all."""
    objections, games = objections_to(writer.outline.rules, report), dict[int, list[Replay]]()
    for result, moves in ((one, moves) for one in report.results for moves in games_of(one)):
        if any(objection.trouble == "stale" for objection in objections):
            break
        games.setdefault(id(result), []).append(game := replay(writer.cache.playable(result.variant), moves))
        if isinstance(game.problem, IllegalMove):
            detail = f"{result.file}:{result.line}:1: {result.label} ({result.variant}): {game.problem}"
            objections.append(Objection("stale", "a game in the report can't be replayed", (detail,)))
    writer.library.objections += objections
    if any(objection.trouble == "stale" for objection in objections):
        yield Markup("<p>No verdicts are shown, since there are none for exactly these rules.</p>")
    else:
        yield from _Claims(writer, page, report, games).blocks()


class _Claims:
    def __init__(self, writer: PassageWriter, page: Page, report: Report, games: dict[int, list[Replay]]) -> None:
        self.writer, self.page, self.report, self.games = writer, page, report, games
        self.rules = writer.outline.rules
        self.columns = variants(self.rules)

    def blocks(self) -> Iterator[PagePart]:
        page, rows = self.page, rows_of(self.rules, self.report)
        yield render(
            "verified",
            report=self.report,
            tally=Counter(result.verdict for result in self.report.results),
            claims=len({row.claim for row in rows if row.claim}),
            variants=len(self.columns),
        )
        if unmet := [row for row in rows if row.is_unmet]:
            yield from (page.heading(2, "Failed or undecided"), self._table(unmet))
        if findings := [row for row in rows if row.is_finding and not row.is_unmet]:
            yield page.heading(2, "Known findings")
            yield render("findings", findings=[(row, self._where_false(row)) for row in findings])
        yield from self._claims([row for row in rows if row.claim and not row.is_unmet])
        if checks := [row for row in rows if not (row.claim or row.is_unmet)]:
            yield page.heading(2, "The rules never break down")
            yield Markup("<p>The verifier makes these checks of any rule set, without being asked.</p>")
            yield self._table(checks)

    def _where_false(self, row: VerdictRow) -> str:
        """The editions and player counts in which a claim is false, or nothing if it is false everywhere."""
        found = [variant for variant, result in row.results.items() if result.verdict == "refuted"]
        places = []
        for edition in self.rules.editions.values() if len(found) < len(self.columns) else ():
            if counts := sorted(variant.players for variant in found if variant.edition == edition.name):
                words = [edition_title(edition)] if len(self.rules.editions) > 1 else []
                if len(counts) < len(self.rules.player_counts):
                    words.append(player_counts(counts))
                places.append(", ".join(words))
        return "; ".join(places)

    def _claims(self, rows: list[VerdictRow]) -> Iterator[PagePart]:
        outline = self.writer.outline
        openers: dict[s.Claim | None, s.Prose | None] = {}
        opener = None
        for claim in outline.edition.all(s.Claim):
            openers[claim] = opener = outline.claim_headings.get(claim, opener)
        for opener, group in groupby(rows, lambda row: openers.get(row.claim)):
            told = list(outline.told(outline.edition, opener)) if opener else []
            if not told or isinstance(told[0], Passage):
                yield self.page.heading(2, "Claims")
            for item in told:
                yield self.writer.passage(item) if isinstance(item, Passage) else self.page.heading(2, item.title)
            yield self._table(list(group))

    def _table(self, rows: list[VerdictRow]) -> Markup:
        return render(
            "verdicts",
            editions=[edition_title(edition) for edition in self.rules.editions.values()],
            counts=self.rules.player_counts,
            rows=[self._row(row) for row in rows],
        )

    def _row(self, row: VerdictRow) -> dict[str, object]:
        claim, first = row.claim, next(iter(row.results.values()))
        about = None if claim else _OBLIGATIONS.get(first.claim)
        is_first = bool(claim or about) and f"rule-{first.claim}" not in self.page.anchors
        self.page.anchors.add(f"rule-{first.claim}")
        reasons: dict[str, list[str]] = {}
        for variant, result in row.results.items():
            reasons.setdefault(sentence_case(result.reason), []).append(variant_words(self.rules, variant))
        cells = [
            (variant_words(self.rules, variant), result, result and self._game(row, result))
            for variant in self.columns
            for result in [row.results.get(variant)]
        ]
        pairs = [
            (variant_words(self.rules, variant), self._game(row, result), self._game(row, result, 1))
            for variant, result in row.results.items()
            if len(games_of(result)) > 1
        ]
        return {
            "about": about,
            "pairs": pairs,
            "title": row.title,
            "anchor": f"rule-{first.claim}" if is_first else None,
            "form": claim.form if claim else None,
            "is_false": any(result.verdict == "refuted" for result in row.results.values()),
            "why": next((one.why for one in row.results.values() if one.verdict == "refuted" and one.why), ""),
            "body": self.writer.whole_prose(self.rules.edition(first.edition), claim) if claim else None,
            "reasons": {reason: where for reason, where in reasons.items() if reason},
            "source": source_of([claim] if claim else []),
            "cells": cells,
        }

    def _game(self, row: VerdictRow, result: Result, number: int = 0) -> str | None:
        if result.moves is None:
            return None
        library, game = self.writer.library, self.games[id(result)][number]
        fields = library.play_links.fields(result.variant) if library.play_links else None
        return library.game_address(result.variant, game, replace(on_show(row, result, number), play_fields=fields))
