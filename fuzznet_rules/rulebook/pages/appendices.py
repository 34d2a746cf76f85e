"""The pages that are gathered from all over an edition's rules: the FAQ and the odds."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from markupsafe import Markup

from fuzznet_rules.backends.choosing import why_not_native
from fuzznet_rules.ir.constants import Constant, constant_words
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.playtest.odds import tables
from fuzznet_rules.playtest.reports.estimates import percentage
from fuzznet_rules.rulebook.drawing import chart
from fuzznet_rules.rulebook.pages.outline import Page, Passage
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter, source_of
from fuzznet_rules.rulebook.pages.verdicts import Objection
from fuzznet_rules.rulebook.pages.wording import setting_words, variant_words
from fuzznet_rules.rulebook.templating import render


def rulings_on(page: Page) -> list[Passage]:
    return [one for one in page.passages if isinstance(one.node, s.Ruling) and one.is_last]


def faq(writer: PassageWriter, page: Page) -> Iterator[PagePart]:
    chapters = writer.outline.chapters
    rulings = [passage.node for source in chapters for passage in rulings_on(source)]
    yield render("faq", any_assumed=any(isinstance(one, s.Ruling) and one.assumed for one in rulings))
    for source in filter(rulings_on, chapters):
        yield page.heading(2, source.title)
        for passage in rulings_on(source):
            assert isinstance(passage.node, s.Ruling)
            yield page.heading(3, writer.title(passage), f"rule-{passage.node.name.text}")
            yield writer.ruling(passage, folded=False)


def _meanings(writer: PassageWriter, declared: s.Odds, variant: Variant, name: str) -> dict[SettingValue, Constant]:
    """What each value of `name` stands for, if the scenario only uses it to look something up in a fixed table."""
    nodes = list(s.descendants(declared.scenario))
    uses = [node for node in nodes if isinstance(node, s.Name) and node.text == name]
    for node in nodes:
        if isinstance(node, s.Index) and uses == [node.key] and isinstance(node.base, s.Name):
            is_fixed = isinstance(writer.outline.edition.rules.get(node.base.text), s.Definition)
            with suppress(RulesError):
                if is_fixed and isinstance(table := writer.cache.compiled(variant).queries.constant(node.base), dict):
                    return {key.as_setting(): value for key, value in table.items()}
    return {}


def odds_tables(writer: PassageWriter, page: Page) -> Iterator[PagePart]:
    rules, edition = writer.outline.rules, writer.outline.edition
    for declared in tables.declared_odds(rules):
        if not (variant := writer.cache.scenario_in(edition, declared)):
            continue
        try:
            table = tables.work_out(rules, declared, edition=edition)
        except (tables.ScenarioFailed, RulesError, RuleFault) as failure:
            if edition is not rules.edition_of(declared):
                writer.library.leave_out(edition, declared)
                continue
            if isinstance(failure, RulesError) and declared.reach != "turn" and (why := why_not_native()):
                yield page.heading(2, writer.words(edition, declared.title), f"rule-{declared.name.text}")
                yield Markup("<p>This table is too large to work out without native code, and {}.</p>").format(why)
                continue
            if not isinstance(failure, tables.ScenarioFailed):
                raise
            writer.library.objections.append(
                Objection("failing", "a table of odds can't be worked out", (str(failure),))
            )
            continue
        title, meanings = spoken(table.title), {name: _meanings(writer, declared, variant, name) for name in table.axes}
        axis, *others = [sentence_case(spoken(name)) for name in table.axes] or [""]
        lines: dict[str, dict[str, Fraction]] = {}
        steps: dict[str, str] = {}
        for entry in table.entries:
            words = [
                setting_words(value)
                + (f" ({constant_words(meanings[name][value])})" if value in meanings[name] else "")
                for name, value in entry.values.items()
            ]
            step, *rest = words or [""]
            lines.setdefault(", ".join(rest), {})[step] = entry.probability
            steps[step] = setting_words(next(iter(entry.values.values()), ""))
        drawn = len(steps) > 1 and len(lines) <= chart.MOST_LINES
        is_ordered = all(type(value) is int for entry in table.entries for value in [*entry.values.values()][:1])
        yield page.heading(2, title, f"rule-{table.name}")
        yield render(
            "odds",
            body=writer.whole_prose(edition, declared),
            variant=variant_words(rules, variant),
            chart=chart.chart(title, axis, steps, [*lines.values()], joined=is_ordered) if drawn else None,
            swatches=[chart.swatch(number, joined=is_ordered) for number in range(len(lines) * drawn)],
            axis=axis,
            others=", ".join(others),
            steps=steps,
            lines=lines,
            percent=partial(percentage, places=table.places),
            is_exact=not any(entry.margin for entry in table.entries),
            reach=tables.REACH_WORDS[table.reach],
            source=source_of([declared]),
        )
