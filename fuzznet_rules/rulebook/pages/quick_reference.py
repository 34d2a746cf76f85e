"""A page that sums up the rules of play, for rules that have none of their own."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.phrases import listed, sentence_case, spoken
from fuzznet_rules.rulebook.pages.outline import documented_parts, rule_title
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter
from fuzznet_rules.rulebook.templating import render


def _order_of_play(edition: Edition) -> str:
    in_play = [one for one in edition.declarations if not isinstance(one, s.Example | s.Odds)]
    nodes = [node for one in in_play for node in s.descendants(one)]
    verbs = {node.verb for node in nodes if isinstance(node, s.Reseat)}
    exceptions = {
        "says who is next": any(isinstance(node, s.NextTurn) for node in nodes),
        "reverses play": any(isinstance(node, s.ReversePlay) for node in nodes),
        "makes somebody miss a turn": "skip" in verbs,
    }
    unless = [words for words, applies in exceptions.items() if applies]
    choices = [node for node in nodes if isinstance(node, s.Choice) and not node.chance]
    if choices and all(one.together for one in choices) and not any(isinstance(one, s.TakeAction) for one in nodes):
        return "Number the seats from 1. Everybody chooses at the same time."
    set_up = [one for one in edition.all(s.Phase) if one.phase == "setup"]
    if any(isinstance(node, s.NextTurn) for one in set_up for node in s.descendants(one)):
        start = "Number the seats in the order of play. Set-up says who starts, and turns go round from them"
    else:
        start = "Choose who starts: they are seat 1, and the seats are numbered in the order of play. "
        start += "Turns go round from seat 1"
    if unless:
        start += f", unless a rule {listed(unless, 'or')}"
    return f"{start}. A player who is out has no turns." if "eliminate" in verbs else f"{start}."


def _ties(writer: PassageWriter) -> Iterator[str]:
    edition = writer.outline.edition
    lines = {line.name.text: line for line in edition.all(s.Score)}
    for one in (one for rule in edition.all(s.TieBreak) for one in rule.lines):
        if isinstance(one, s.Name):
            title = lines[one.text].title
            words = sentence_case(writer.words(edition, title)) if title else rule_title(lines[one.text])
            yield f"{words} (lowest)" if edition.all(s.LowestWins) else words
        elif one.title:
            yield writer.words(edition, one.title)
        else:
            value = spoken(quoted(one.value.span).replace("me.", ""))
            yield f"the {'lowest' if one.lowest else 'highest'} {value}"


def _parts_in_play(edition: Edition, rule: s.Node, seen: set[str]) -> Iterator[s.Step | s.Require]:
    """The steps and conditions that have prose, in a rule and in the procedures that it is the first to use."""
    own = documented_parts(rule)
    for node in s.descendants(rule):
        if isinstance(node, s.Step | s.Require) and node in own:
            yield node
        elif isinstance(node, s.Do) and (name := node.call.name.text) in edition.rules and name not in seen:
            seen.add(name)
            yield from _parts_in_play(edition, edition.rules[name], seen)


def quick_reference(writer: PassageWriter) -> Iterator[PagePart]:
    """The parts of the quick reference, which has the first paragraph of each rule of play, and of each of its
    steps and conditions."""
    outline, edition = writer.outline, writer.outline.edition
    passages = [one for page in outline.chapters for one in page.passages]
    procedures: set[str] = set()

    def opening(node: s.Node) -> Markup:
        told = (writer.prose(one) for one in passages if one.node.span == node.span and one.section.bodies)
        words, end, _ = (next(told, None) or writer.unwritten(edition, node)).partition(Markup("</p>"))
        return words + end if words.startswith("<p>") else Markup()

    def entries(rules: Sequence[s.Rule]) -> list[tuple[str, str | None, Markup, list[Markup]]]:
        found = []
        for rule in rules:
            parts = [words for part in _parts_in_play(edition, rule, procedures) if (words := opening(part))]
            title = writer.words(edition, named) if (named := getattr(rule, "title", None)) else rule_title(rule)
            address = outline.rule_addresses().find(rule.span)
            found.append((sentence_case(title), address and writer.link(address), opening(rule), parts))
        return found

    phases, results = edition.all(s.Phase), edition.all(s.Result)
    programs = [writer.cache.compiled(one).program for one in writer.cache.variants(edition)]
    yield render(
        "quick_reference",
        is_solo=outline.rules.player_counts[-1] == 1,
        order=_order_of_play(edition),
        teams=entries(edition.all(s.Team)),
        set_up=entries([one for one in phases if one.phase == "setup"]),
        turn=entries([*(one for one in phases if one.phase == "turn"), *edition.all(s.Action)]),
        after_turn=entries([one for one in phases if one.phase == "after each turn"]),
        endings=entries(edition.all(s.Ending)),
        cards=[writer.unwritten(edition, one) for one in edition.all(s.NamesKind) if len(one.attributes) > 1],
        results=entries(results),
        scores=entries(edition.all(s.Score)),
        payoffs=[entry for entry in entries(edition.all(s.Payoff)) if entry[2]],
        is_cooperative=programs[-1].contest.is_cooperative,
        lowest_wins=programs[-1].contest.lowest_wins,
        can_be_out=any(one.seating and one.seating.eliminated for one in programs),
        ties=list(_ties(writer)),
    )
