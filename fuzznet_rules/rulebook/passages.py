"""Writes each passage as HTML: its prose, its pictures, and the fold-out with its source."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import TypeAlias

from markupsafe import Markup

from fuzznet_rules.game.replay import Replay
from fuzznet_rules.game.scenarios import run_scenario
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering import scenario_variant
from fuzznet_rules.rulebook import figures, prose
from fuzznet_rules.rulebook.editions import Changes
from fuzznet_rules.rulebook.highlighting import highlighted
from fuzznet_rules.rulebook.outline import Heading, Outline, Page, Passage, rule_title
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.rulebook.verdicts import Objection
from fuzznet_rules.rulebook.viewer import Viewer
from fuzznet_rules.rulebook.wording import edition_title, settings_words, variant_words

PagePart: TypeAlias = Heading | Markup


@dataclass(frozen=True)
class RuleLink:
    words: str
    address: str


def source_of(nodes: Sequence[s.Node]) -> Markup:
    """The code alone: its prose is on the page already."""

    def code(node: s.Node) -> str:
        start = node.span.source.text.rfind("\n", 0, node.span.start) + 1
        lines = node.span.source.text[start : node.span.end].split("\n")
        return dedent(
            "\n".join(line for line in lines if not line.lstrip().startswith(("> ", ">\t")) and line.strip() != ">")
        )

    return highlighted("\n\n".join(map(code, nodes))) if nodes else Markup()


class PassageWriter:
    """On the way it collects the games that it links to, and the examples that fail."""

    def __init__(self, outline: Outline, editions: Sequence[Changes]) -> None:
        self.outline = outline
        self.cache = outline.cache
        self.editions = editions
        self.viewers: dict[Variant, tuple[Page, Viewer]] = {}
        self.objections: list[Objection] = []

    def game_address(self, variant: Variant, name: str, title: str, game: Replay) -> str:
        if variant not in self.viewers:
            page = self.outline.page(f"{variant.edition} {variant.players}", "games-")
            page.title = f"Games to step through: {variant_words(self.outline.rules, variant)}"
            self.viewers[variant] = page, Viewer(self.cache.playable(variant), self.cache.drawings(variant))
        page, viewer = self.viewers[variant]
        return f"{page.name}.html?game={viewer.add(name, title, game)}"

    def words(self, edition: Edition, template: s.Template) -> str:
        return spoken(self.cache.compiled(self.cache.variants(edition)[0]).queries.text(template))

    def prose(self, passage: Passage) -> Markup:
        node = passage.node
        return prose.html(passage.section, (node.prose or node).span, self.outline.address)

    def whole_prose(self, edition: Edition, node: s.Documented) -> Markup:
        """For places that have no room for headings."""
        told = self.outline.told(edition, node)
        return Markup().join(self.prose(item) for item in told if isinstance(item, Passage))

    def elsewhere(self, passage: Passage) -> list[RuleLink]:
        """The editions in which this rule is not as it reads here."""
        links = []
        for changes in self.editions:
            title, span = changes.page.title, passage.node.span
            if changes.base is not passage.edition and changes.base.parent is None:
                continue
            if any(span == one.span for one in changes.removed) and not isinstance(passage.node, s.Picture):
                links.append(RuleLink(f"Not in {title}", f"{changes.page.name}.html"))
            for old, new in changes.replaced:
                if old.span == span and changes.edition is not passage.edition:
                    anchors = (anchor for one in changes.page.passages if one.node is new for anchor in one.anchors)
                    links.append(RuleLink(f"Differs in {title}", f"{changes.page.name}.html#{next(anchors, '')}"))
        return links

    def ruling(self, passage: Passage, *, folded: bool) -> Markup:
        ruling, edition = passage.node, passage.edition
        assert isinstance(ruling, s.Ruling)
        return render(
            "ruling",
            folded=folded,
            anchors=passage.anchors,
            question=self.words(edition, ruling.question),
            assumed=ruling.assumed,
            answer=self.prose(passage),
            elsewhere=self.elsewhere(passage),
            source=source_of(passage.sources),
        )

    def passage(self, passage: Passage) -> Markup:
        node, edition = passage.node, passage.edition
        if isinstance(node, s.Ruling) and passage.is_last:
            return self.ruling(passage, folded=True)
        body, css, title, below = self.prose(passage), "rule", "", Markup()
        match node if passage.is_last else None:
            case s.Example() as example:
                return self._example(passage, example, body)
            case s.Picture() as picture:
                below = figures.gallery(self.cache, edition, picture)
            case s.Term() as term:
                css, title = "rule entry", self.words(edition, term.title)
            case s.Score() as line:
                number = [one.span for one in edition.all(s.Score)].index(line.span) + 1
                title = self.words(edition, line.title) if line.title else rule_title(line)
                css, title = "rule entry", f"{number}. {title}" if len(edition.all(s.Score)) > 1 else title
            case s.Setting() as setting if not body:
                value = self.words(edition, s.Template(setting.span, (setting.value,)))
                body = Markup("<p>{} is <strong>{}</strong>.</p>").format(rule_title(setting), value)
            case s.Rule() | s.Step() | s.Require() if not (body or node.prose):
                title = rule_title(node)
        if passage.is_last:
            below += self._in_place_of(passage)
        if not (body or title or below or passage.sources):
            return Markup()
        return render(
            "rule",
            css=css,
            anchors=passage.anchors,
            title=title,
            body=body,
            below=below,
            elsewhere=self.elsewhere(passage) if passage.is_last else [],
            source=source_of(passage.sources),
        )

    def _in_place_of(self, passage: Passage) -> Markup:
        """On an edition's page: the words of the rule that this one replaces."""
        for changes in (one for one in self.editions if one.edition is passage.edition):
            for old in (old for old, new in changes.replaced if new is passage.node and old.prose):
                if old.span != passage.node.span:
                    return render(
                        "in_place_of", base=edition_title(changes.base), body=self.whole_prose(changes.base, old)
                    )
        return Markup()

    def _example(self, passage: Passage, example: s.Example, body: Markup) -> Markup:
        rules = self.outline.rules
        variant = scenario_variant(rules, example)
        playable = self.cache.playable(variant)
        title, run = spoken(playable.compiled.queries.text(example.title)), run_scenario(playable, example.scenario)
        start, last, pictures, address = run.game.start, run.game.last, Markup(), None
        if run.failure:
            detail = f"{run.failure[0]}: {run.failure[1]}"
            self.objections.append(Objection("failing", f"the example “{title}” fails", (detail,)))
        elif start and last:
            pictures = figures.before_and_after(self.cache.drawings(variant), start, last)
            if last.is_over and len(playable.program.score_lines) > 1:
                pictures += figures.score_sheet(playable.view, last)
            address = self.game_address(variant, passage.anchors[0], f"Example: {title}", run.game)
        return render(
            "example",
            anchors=passage.anchors,
            title=sentence_case(title),
            variant=variant_words(rules, Variant(variant.edition, variant.players)),
            settings=settings_words(changed) if (changed := playable.compiled.variant.settings) else "",
            body=body,
            failed=bool(run.failure),
            pictures=pictures,
            address=address,
            source=source_of(passage.sources),
        )
