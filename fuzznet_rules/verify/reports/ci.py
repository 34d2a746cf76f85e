"""The report for CI systems: JUnit XML, and GitHub's annotations and job summary."""

import os
import re
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

from fuzznet_rules.language.characters import spelled_out
from fuzznet_rules.language.files.repository import repository_of
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.reports.model import Report
from fuzznet_rules.verify.reports.text import by_claim, most_telling, scope, standing, tally, trouble


def junit(rules: RuleSet, report: Report) -> str:
    """The report as JUnit XML. What failed is a failure, and what is undecided an error, so neither passes as green."""
    root = ElementTree.Element("testsuites", name=rules.title)
    suites: dict[str, ElementTree.Element] = {}
    taken: set[tuple[str, str]] = set()

    def case(suite: str, name: str, file: str, line: int, tag: str | None, message: str, text: str = "") -> None:
        if suite not in suites:
            suites[suite] = ElementTree.SubElement(root, "testsuite", name=suite)
        # CI systems merge the cases that share a name.
        name = next(one for n in count(1) if (suite, one := name if n == 1 else f"{name} ({n})") not in taken)
        taken.add((suite, name))
        element = ElementTree.SubElement(
            suites[suite], "testcase", classname=suite, name=name, file=file, line=str(line)
        )
        if tag:
            ElementTree.SubElement(element, tag, message=message).text = text or f"{file}:{line}: {message}"

    for result in report.results:
        tag = {"met": None, "failed": "failure", "undecided": "error"}[result.outcome]
        text = "\n".join(trouble(rules, result)) if tag else ""
        case(
            str(result.variant), result.label, result.file, result.line, tag, f"{result.verdict}: {result.title}", text
        )
    for left in report.left_out:
        case(str(left.variant), left.label, left.file, left.line, "skipped", "the claim doesn't apply here")
    for example in report.examples:
        case(
            "examples",
            example.example,
            example.file,
            example.line,
            None if example.passed else "failure",
            example.reason,
        )
    for problem in report.problems:
        case("the run", problem.message, problem.file, problem.line, "failure", problem.message)
    for element in (root, *suites.values()):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(sum(1 for _ in element.iter(tag))))
    ElementTree.indent(root)
    text = spelled_out(ElementTree.tostring(root, encoding="unicode"))
    return '<?xml version="1.0" encoding="utf-8"?>\n' + text.encode("ascii", "xmlcharrefreplace").decode()


def _in_repository(file: str) -> str:
    """The file's path from the top of the repository, where GitHub looks for it. A checkout made without git has only
    the workspace."""
    path, workspace = Path(os.path.realpath(file)), os.environ.get("GITHUB_WORKSPACE")
    top = repository_of(path) or (workspace and os.path.realpath(workspace))
    return (path.relative_to(top) if top and path.is_relative_to(top) else Path(file)).as_posix()


def annotation(level: str, file: str, line: int, title: str, message: str) -> str:
    def escaped(text: str, special: str = "") -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)

    place = f"file={escaped(_in_repository(file), ':,')},line={line}"
    return f"::{level} {place},title={escaped(title, ':,')}::{escaped(message)}"


def github_annotations(rules: RuleSet, report: Report) -> list[str]:
    """One annotation for each claim that went wrong, since GitHub shows only the first few."""
    lines = []
    unmet = by_claim([result for result in report.results if result.outcome != "met"])
    for results in sorted(unmet, key=lambda group: all(one.outcome != "failed" for one in group)):
        result = most_telling(results)
        message = [result.title, f"In: {scope(results, report) or 'every variant'}", *trouble(rules, result)]
        lines.append(
            annotation("error", result.file, result.line, f"{standing(result)} {result.label}", "\n".join(message))
        )
    for example in (example for example in report.examples if not example.passed):
        lines.append(annotation("error", example.file, example.line, f"FAILED {example.example}", example.reason))
    for level, notices in (("error", report.problems), ("warning", report.warnings)):
        lines += [annotation(level, one.file, one.line, "fuzznet verify", one.message) for one in notices]
    return lines


def _markdown(text: str) -> str:
    return re.sub(r"[^\w ,.;']|_", lambda found: f"&#{ord(found[0])};", spelled_out(text))


def github_summary(rules: RuleSet, report: Report) -> str:
    lines = [
        f"## {_markdown(rules.title)}",
        "",
        _markdown(tally(report)),
        "",
        "| Claim | Result | Where |",
        "| --- | --- | --- |",
    ]
    for results in sorted(by_claim(report.results), key=lambda group: all(one.outcome == "met" for one in group)):
        for word in dict.fromkeys(map(standing, results)):
            where = scope([one for one in results if standing(one) == word], report) or "everywhere"
            lines.append(f"| {_markdown(results[0].claim)} | {word} | {_markdown(where)} |")
    lines += [f"| {_markdown(one.example)} | FAILED | example |" for one in report.examples if not one.passed]
    lines += [f"| {_markdown(one.message)} | FAILED | the run |" for one in report.problems]
    return "\n".join([*lines, ""])
