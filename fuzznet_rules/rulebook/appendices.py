"""The pages that are gathered from all over the rules: the FAQ and the odds."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.playtest import odds
from fuzznet_rules.playtest.estimates import percentage
from fuzznet_rules.rulebook import chart
from fuzznet_rules.rulebook.outline import Page, Passage
from fuzznet_rules.rulebook.passages import PagePart, PassageWriter, source_of
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.rulebook.verdicts import Objection
from fuzznet_rules.rulebook.wording import setting_words, variant_words


def rulings_on(page: Page) -> list[Passage]:
    return [one for one in page.passages if isinstance(one.node, s.Ruling) and one.is_last]


def faq(writer: PassageWriter, page: Page, asked_on: Sequence[Page]) -> Iterator[PagePart]:
    rulings = [passage.node for source in asked_on for passage in rulings_on(source)]
    yield render("faq", any_assumed=any(isinstance(one, s.Ruling) and one.assumed for one in rulings))
    for source in filter(rulings_on, asked_on):
        yield page.heading(2, source.title)
        for passage in rulings_on(source):
            assert isinstance(passage.node, s.Ruling)
            question = writer.words(passage.edition, passage.node.question)
            yield page.heading(3, question, f"rule-{passage.node.name.text}")
            yield writer.ruling(passage, folded=False)


def odds_tables(writer: PassageWriter, page: Page) -> Iterator[PagePart]:
    rules = writer.outline.rules
    for declared in odds.declared_odds(rules):
        try:
            table = odds.work_out(rules, declared)
        except odds.ScenarioFailed as failure:
            writer.objections.append(Objection("failing", "a table of odds can't be worked out", (str(failure),)))
            continue
        title = spoken(table.title)
        axis, *others = [sentence_case(spoken(name)) for name in table.axes] or [""]
        lines: dict[str, dict[str, Fraction]] = {}
        for entry in table.entries:
            step, *rest = [setting_words(value) for value in entry.values.values()] or [""]
            lines.setdefault(", ".join(rest), {})[step] = entry.probability
        steps = list(dict.fromkeys(setting_words(next(iter(one.values.values()), "")) for one in table.entries))
        drawn = len(steps) > 1 and len(lines) <= chart.MOST_LINES
        yield page.heading(2, title, f"rule-{table.name}")
        yield render(
            "odds",
            body=writer.whole_prose(rules.edition_of(declared), declared),
            variant=variant_words(rules, Variant(table.edition, table.players, tuple(table.settings.items()))),
            chart=chart.chart(title, axis, steps, [*lines.values()]) if drawn else None,
            swatches=[chart.swatch(number) for number in range(len(lines) * drawn)],
            axis=axis,
            others=", ".join(others),
            steps=steps,
            lines=lines,
            percent=percentage,
            source=source_of([declared]),
        )
