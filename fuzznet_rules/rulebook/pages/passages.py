"""Writes each passage as HTML: its prose, its pictures, and the fold-out with its source."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from textwrap import dedent
from typing import TypeAlias, TypeVar

from markupsafe import Markup

from fuzznet_rules.game.scenarios import run_scenario
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import player_counts, sentence_case
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.rulebook.drawing import figures
from fuzznet_rules.rulebook.highlighting import highlighted
from fuzznet_rules.rulebook.pages import prose
from fuzznet_rules.rulebook.pages.attribute_tables import attribute_rows, attribute_table, has_attributes
from fuzznet_rules.rulebook.pages.library import Library, seen_from
from fuzznet_rules.rulebook.pages.outline import Heading, Item, Outline, Passage, rule_title, slug
from fuzznet_rules.rulebook.pages.verdicts import Objection
from fuzznet_rules.rulebook.pages.viewer import GameOnShow
from fuzznet_rules.rulebook.pages.wording import edition_title, settings_words, variant_words
from fuzznet_rules.rulebook.play.links import play_address
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.view.table.standing import seats_words

T = TypeVar("T")
PagePart: TypeAlias = Heading | Markup
_MOST_FACES = 120


@dataclass(frozen=True)
class RuleLink:
    words: str
    address: str


def source_of(nodes: Sequence[s.Node]) -> Markup:
    """The nodes' code, highlighted, without the prose that is on the page already."""

    def code(node: s.Node) -> str:
        start = node.span.source.text.rfind("\n", 0, node.span.start) + 1
        lines = node.span.source.text[start : node.span.end].split("\n")
        return dedent(
            "\n".join(line for line in lines if not line.lstrip().startswith(("> ", ">\t")) and line.strip() != ">")
        )

    return highlighted("\n\n".join(map(code, nodes))) if nodes else Markup()


def signpost(anchors: Iterable[str], words: str, address: str) -> Markup:
    """A link that is unseen, except by whoever follows a link to one of these anchors."""
    return render("signpost", anchors=anchors, words=words, address=address)


def _is_component(item: Item) -> bool:
    return isinstance(item, Passage) and item.is_last and isinstance(item.node, s.Component)


class PassageWriter:
    """Writes the passages of one outline. On the way it tells the library of the games that it links to, and of the
    examples that fail."""

    def __init__(self, library: Library, outline: Outline) -> None:
        self.library, self.outline, self.cache = library, outline, outline.cache

    def link(self, address: str) -> str:
        return seen_from(self.outline.folder, address)

    def words(self, edition: Edition, template: s.Template) -> str:
        return self.cache.compiled(self.cache.variants(edition)[0]).queries.text(template, for_players=True)

    def prose(self, passage: Passage) -> Markup:
        def address(anchor: str, span: Span) -> str | None:
            return (found := self.library.address(passage.edition, anchor, span)) and self.link(found)

        return prose.html(passage.section, (passage.node.prose or passage.node).span, address, self.cache.art.address)

    def whole_prose(self, edition: Edition, node: s.Documented) -> Markup:
        """All of a node's prose without its headings, for places that have no room for them."""
        told = self.outline.told(edition, node)
        return Markup().join(self.prose(item) for item in told if isinstance(item, Passage))

    def _by_players(self, edition: Edition, find: Callable[[CompiledGame], T]) -> dict[str, T]:
        """Each different answer, under words that say when it applies if there are several."""
        found = {one.players: find(self.cache.compiled(one)) for one in self.cache.variants(edition)}
        alike = {tuple(count for count in found if found[count] == answer): answer for answer in found.values()}
        return {(f"With {player_counts(counts)}" if len(alike) > 1 else ""): answer for counts, answer in alike.items()}

    def unwritten(self, edition: Edition, node: s.Node) -> Markup:
        """What a declaration tells a player by itself: a kind's table, or a sentence where there is no prose."""

        def members(game: CompiledGame, name: str) -> str:
            seats = next((team.seats for team in game.program.contest.teams if team.name == name), ())
            return f"{seats_words(seats)} play{' together' if seats[1:] else 's alone'}." if seats else "no such team."

        match node:
            case s.NamesKind() as kind if has_attributes(kind):
                return attribute_table(self._by_players(edition, lambda game: attribute_rows(game, kind)))
            case s.Team() as team if not team.prose:
                told = self._by_players(edition, lambda game: members(game, team.name.text))
                sentences = (f"{when}: {words}" if when else sentence_case(words) for when, words in told.items())
                return Markup("<p>{}</p>").format(" ".join(sentences))
            case s.LowestWins() if not node.prose:
                return Markup("<p>The lowest total wins.</p>")
        return Markup()

    def parts(self, items: Iterable[Item]) -> Iterator[PagePart]:
        """The items as headings and HTML. Components that follow each other make one list."""
        for is_list, run in groupby(items, _is_component):
            written = [item if isinstance(item, Heading) else self.passage(item) for item in run]
            yield from (
                [Markup('<div class="components">{}</div>').format(Markup().join(map(Markup, written)))]
                if is_list
                else written
            )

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
            source=source_of(passage.sources),
        )

    def title(self, passage: Passage) -> str:
        """A passage's title. Most have none, and run on under their heading."""
        node, edition = passage.node, passage.edition
        match node if passage.is_last else None:
            case s.Term() | s.Component() | s.Example() as titled:
                return self.words(edition, titled.title)
            case s.Ruling() as ruling:
                return self.words(edition, ruling.question)
            case s.Score() as line:
                return self.words(edition, line.title) if line.title else rule_title(line)
            case s.Team() as team if team.title and not team.prose:
                return sentence_case(self.words(edition, team.title))
            case s.NamesKind() as kind if kind.attributes:
                return ""
            case s.Prose() | s.Picture() | s.Setting() | s.LowestWins():
                return ""
            case s.Rule() | s.Step() | s.Require() if not node.prose:
                return rule_title(node)
        return ""

    def passage(self, passage: Passage) -> Markup:
        node, edition = passage.node, passage.edition
        if isinstance(node, s.Ruling) and passage.is_last:
            return self.ruling(passage, folded=True)
        if isinstance(node, s.Example) and passage.is_last:
            return self._example(passage, node)
        body, css, title, below = self.prose(passage), "rule", self.title(passage), Markup()
        match node if passage.is_last else None:
            case s.Picture() as picture:
                below = figures.gallery(self.cache, edition, picture)
            case s.Component() as component:
                css, (below, count) = "rule component", figures.component(self.cache, edition, component)
                title = f"{title} \u00d7\u00a0{count}"
            case s.NamesKind() as kind if has_attributes(kind):
                below = self._faces(edition, kind) + self.unwritten(edition, node)
            case s.Team() | s.LowestWins():
                below = self.unwritten(edition, node)
            case s.Term():
                css = "rule entry"
            case s.Score() as line:
                number = [one.span for one in edition.all(s.Score)].index(line.span) + 1
                css, title = "rule entry", f"{number}. {title}" if len(edition.all(s.Score)) > 1 else title
            case s.Setting() as setting if not body:
                value = self.words(edition, s.Template(setting.span, (setting.value,)))
                body = Markup("<p>{} is <strong>{}</strong>.</p>").format(rule_title(setting), value)
        if passage.is_last and edition is not self.outline.edition:
            below += self._in_place_of(passage)
        if not (body or title or below or passage.sources or passage.anchors):
            return Markup()
        source = source_of(passage.sources)
        return render("rule", css=css, anchors=passage.anchors, title=title, body=body, below=below, source=source)

    def _faces(self, edition: Edition, kind: s.NamesKind) -> Markup:
        """The members of a kind that are cards, as they look."""
        variant = self.cache.variants(edition)[0]
        members, faces = (
            self.cache.compiled(variant).queries.constant(kind.name),
            self.cache.compiled(variant).queries.faces,
        )
        if not (isinstance(members, Domain) and self.cache.playable(variant).table.tabletop.are_cards(members)):
            return Markup()
        cards = (faces.of(Single(one, members.sort)) for one in members.values[:_MOST_FACES])
        return figures.face_gallery(self.cache.easel(variant), (face for face in cards if face.is_card))

    def _in_place_of(self, passage: Passage) -> Markup:
        """On a page of differences: the words of the rule that this one replaces."""
        for changes in (one for one in self.library.changes if one.edition is passage.edition):
            for old in (old for old, new in changes.replaced if new is passage.node and old.prose):
                if old.span != passage.node.span:
                    return render(
                        "in_place_of", base=edition_title(changes.base), body=self.whole_prose(changes.base, old)
                    )
        return Markup()

    def _example(self, passage: Passage, example: s.Example) -> Markup:
        library, rules = self.library, self.outline.rules
        if not (variant := self.cache.scenario_in(passage.edition, example)):
            own = library.outlines[rules.edition_of(example)]
            home = own.rule_addresses().find(example.span) or f"{own.folder}index.html"
            return signpost(passage.anchors, f"This example is for {edition_title(own.edition)}.", self.link(home))
        playable = self.cache.playable(variant)
        title, run = (
            playable.compiled.queries.text(example.title, for_players=True),
            run_scenario(playable, example.scenario),
        )
        game, drawings = (
            run.game if run.failure else figures.with_cards_drawn(playable, run.game),
            self.cache.drawings(variant),
        )
        start, last, pictures, address, play = game.start, game.last, Markup(), None, None
        if run.failure:
            detail = f"{run.failure[0]}: {run.failure[1]}"
            library.objections.append(Objection("failing", f"the example “{title}” fails", (detail,)))
        elif start and last:
            pictures = figures.moves_told(playable, drawings, game) + figures.before_and_after(
                playable, self.cache.easel(variant), game
            )
            if last.is_over:
                pictures += figures.score_sheet(playable, last)
            fields = library.play_links.fields(variant, example) if library.play_links else None
            showing = GameOnShow(f"example-{slug(example.title.raw)}", f"Example: {title}", play_fields=fields)
            address = self.link(library.game_address(variant, game, showing))
            moves = [] if last.is_over else [step.move for step in game.steps]
            play = self.link(play_address(fields, moves)) if fields else None
        return render(
            "example",
            anchors=passage.anchors,
            title=sentence_case(title),
            variant=variant_words(rules, Variant(variant.edition, variant.players)),
            settings=settings_words(variant.settings) if variant.settings else "",
            body=self.prose(passage),
            failed=bool(run.failure),
            pictures=pictures,
            address=address,
            play=play,
            is_over=bool(last and last.is_over),
            source=source_of(passage.sources),
        )
