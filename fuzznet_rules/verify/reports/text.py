"""The report in plain words: a line for each claim, and then a short game for each thing that went wrong."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from textwrap import wrap

from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.replay import replay
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import counted, listed
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.verify.reports.model import ExampleResult, LeftOut, Notice, Report, Result

LONGEST_TOLD = 40
"""The most moves of a game that are shown. Of a longer one, they are the last."""
_MOST_CHANGES = 4
_WIDTH = 118


def scope(results: Sequence[Result | LeftOut], report: Report) -> str:
    """Which editions and player counts these results are for, or nothing if they are for all of them."""
    everywhere = dict.fromkeys((one.edition, one.players) for one in report.results)
    here = {(one.edition, one.players) for one in results}
    editions = list(dict.fromkeys(edition for edition, count in everywhere if (edition, count) in here))
    counts = {
        edition: ", ".join(str(n) for one, n in everywhere if one == edition and (one, n) in here)
        for edition in editions
    }
    if len(set(counts.values())) > 1:
        return "; ".join(f"{edition} with {numbers}" for edition, numbers in counts.items())
    parts = [", ".join(editions)] if len(editions) < len({edition for edition, _ in everywhere}) else []
    if len({count for _, count in here}) < len({count for _, count in everywhere}):
        parts.append(f"{counts[editions[0]]} {'player' if counts[editions[0]] == '1' else 'players'}")
    return "; ".join(parts)


def standing(result: Result) -> str:
    if result.outcome == "met":
        return "known finding" if result.known_finding else result.verdict
    return "FAILED" if result.outcome == "failed" else "UNDECIDED"


def by_claim(results: Sequence[Result]) -> list[list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in sorted(results, key=lambda one: one.claim.startswith(("every_value_in", "every_choice_has"))):
        groups.setdefault(result.claim, []).append(result)
    return list(groups.values())


def most_telling(results: Sequence[Result]) -> Result:
    """Of one claim's results, a failure if there is one, with the shortest game."""
    return min(results, key=lambda one: (one.outcome != "failed", one.moves is None, len(one.moves or ())))


def _weight(result: Result) -> int:
    """A key that sorts what matters most last, where a terminal leaves it in view."""
    return 2 if result.outcome == "failed" else bool(result.details)


def tally(report: Report) -> str:
    counts = Counter(standing(result).lower() for result in report.results)
    parts = [
        f"{count} {word}s" if word == "known finding" and count > 1 else f"{count} {word}"
        for word, count in counts.most_common()
    ]
    passed = sum(example.passed for example in report.examples)
    examples = f"; {passed} of {len(report.examples)} examples pass" if report.examples else ""
    word = {0: "OK", 1: "FAILED", 3: "UNDECIDED"}[report.exit_code]
    if report.stopped == "first failure":
        return f"FAILED: stopped at the first failure. Seed {report.seed}."
    stopped = {"time limit": " Stopped at the time limit.", "interrupted": " Interrupted."}.get(
        report.stopped or "", ""
    )
    return f"{word}: {', '.join(parts)}{examples}.{stopped} Seed {report.seed}."


@lru_cache(maxsize=4)
def _narrated(rules: RuleSet, variant: Variant) -> Playable:
    """Kept, so that a run which is told to stop needn't compile again for a failure that it has already shown."""
    return Playable(compile_game(rules, variant, narrated=True))


def tell_game(rules: RuleSet, result: Result, moves: Sequence[str]) -> list[str]:
    game = replay(playable := _narrated(rules, result.variant), moves)
    steps, before = game.steps, game.steps[-2].after if game.steps[1:] else game.start
    if before and steps and (rest := steps[-1].rest):  # Claims speak between turns, so the next isn't begun.
        steps[-1] = replace(steps[-1], changes=playable.view.changes(cells_of(before), rest, rest))
    skipped = max(len(steps) - LONGEST_TOLD, 0)
    lines = [f"     ({counted(skipped, 'earlier move')})"] if skipped else []
    return lines + [step.line(number, _MOST_CHANGES) for number, step in enumerate(steps[skipped:], skipped + 1)]


def trouble(rules: RuleSet, result: Result) -> list[str]:
    """What went wrong with one result, without its place."""
    expected = " It is marked as a known finding, which only a refutation meets." if result.known_finding else ""
    lines = [
        f"{result.variant}: {result.verdict}; {result.reason}.{expected}",
        *(f"  {line}" for line in result.details),
    ]
    claim = rules.edition(result.edition).rules.get(result.claim)
    lines[1:1] = [f"  {result.why}"] if result.why and isinstance(claim, s.Claim) and claim.wording else []
    if result.other_moves is None:
        lines += tell_game(rules, result, result.moves) if result.moves else []
        return [*lines, f"The game is saved in {result.record}"] if result.record else lines
    for which, moves, record in (
        ("first", result.moves, result.record),
        ("second", result.other_moves, result.other_record),
    ):
        lines += [
            f"The {which} game{f', saved in {record}' if record else ''}:",
            *tell_game(rules, result, moves or []),
        ]
    return lines


def tell_failure(rules: RuleSet, one: Result | ExampleResult | Notice) -> list[str]:
    if isinstance(one, Notice):
        return [f"{one.file}:{one.line}: FAILED: {one.message}"]
    if isinstance(one, ExampleResult):
        return [f'{one.file}:{one.line}: FAILED example "{one.example}"', f"  {one.reason}"]
    return [
        f"{one.file}:{one.line}: {standing(one)} {one.label}: {one.title}",
        *(f"  {line}" for line in trouble(rules, one)),
    ]


def _lemmas(report: Report) -> list[str]:
    first, *others = report.lemmas
    lines = [
        f"The proofs for {first.variant} found these lemmas. Paste them into the rules to save finding them again:"
    ]
    more = [f"--format json has those of {counted(len(others), 'other variant')} too."] if others else []
    return ["", *lines, "", *first.claims, *more]


def _overview(report: Report) -> Iterator[str]:
    """The verdicts in brief. Claims alike in the same variants share a line, so that a good run fits on a screen."""
    rows: dict[tuple[str, str], list[str]] = {}
    for results in by_claim(report.results):
        for word, alike in groupby(sorted(results, key=standing), standing):
            rows.setdefault((word, scope(list(alike), report)), []).append(results[0].claim)
    order = ["proved", "witnessed", "tested", "known finding", "UNDECIDED", "FAILED"]
    for (word, where), claims in sorted(rows.items(), key=lambda row: (order.index(row[0][0]), bool(row[0][1]))):
        yield from _row(word, (f"only {where}: " if where else "") + ", ".join(claims))


def _row(word: str, text: str) -> list[str]:
    return wrap(text, _WIDTH, initial_indent=f"{word:<14}", subsequent_indent=" " * 14, break_long_words=False)


def _to_tell(report: Report, unmet: Sequence[Result]) -> Iterable[list[Result]]:
    """A result of each claim that gets an entry. Those that are undecided for the same reason share one."""
    entries: dict[Hashable, list[Result]] = {}
    for result in sorted(map(most_telling, by_claim(unmet)), key=_weight):
        if result.outcome != "undecided" or result.moves:
            entries[result.claim] = [result]
        elif not (report.failed or (report.stopped and not result.details)):
            entries.setdefault((result.reason, *result.details), []).append(result)
    return entries.values()


def text_report(rules: RuleSet, report: Report) -> str:
    editions = ", ".join(dict.fromkeys(result.edition for result in report.results))
    counts = ", ".join(dict.fromkeys(str(result.players) for result in report.results))
    settings = {name: value for result in report.results for name, value in result.settings.items()}
    changed = "".join(
        f"; {name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in settings.items()
    )
    players = "1 player" if counts == "1" else f"{counts} players"
    lines = [f"{rules.title} ({editions}; {players}{changed})", "", *_overview(report)]
    lines = [rules.title] if report.stopped == "first failure" else lines
    if nowhere := sorted({one.claim for one in report.left_out} - {one.claim for one in report.results}):
        lines += _row("left out", ", ".join(nowhere))
    lines += _lemmas(report) if report.lemmas and not report.failed else []
    unmet = [result for result in report.results if result.outcome != "met"]
    for result, *alike in _to_tell(report, unmet):
        lines += ["", *tell_failure(rules, result)]
        lines += [f"  The same goes for {listed([one.claim for one in alike])}."] if alike else []
    if (
        report.failed
        and not report.stopped
        and any(result.outcome == "undecided" and not result.moves for result in unmet)
    ):
        lines += ["", "Mend what failed first: a proof that leans on it, or on rules that can fault, stays undecided."]
    for example in (example for example in report.examples if not example.passed):
        lines += ["", *tell_failure(rules, example)]
    for word, notices in (("FAILED", report.problems), ("warning", report.warnings)):
        lines += ["", *(f"{one.file}:{one.line}: {word}: {one.message}" for one in notices)] if notices else []
    if runs := report.property_runs:
        games, finished = sum(run.games for run in runs), sum(run.finished for run in runs)
        lines += [
            "",
            f"As a further test of the claims, Hypothesis played {counted(games, 'game')} ({finished} to the end).",
        ]
    else:
        lines.append("")
    if versions := ", ".join(f"{name} {number}" for name, number in report.versions.items()):
        lines.append(f"Versions: {versions}.")
    return "\n".join([*lines, tally(report)])
