"""The whole comparison of two versions."""

from collections.abc import Callable

from fuzznet_rules.compare.declarations import plays_the_same, rule_changes, setting_changes
from fuzznet_rules.compare.games import search
from fuzznet_rules.compare.report import Comparison
from fuzznet_rules.compare.verdicts import Verifier, verdict_changes, verify_both
from fuzznet_rules.compare.versions import NamedRules
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.variant import Variant, variants
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.settable import settable
from fuzznet_rules.lowering import compile_everything, compile_game
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.reports.model import Result


def _counterpart(old: RuleSet, variant: Variant) -> Variant | None:
    if variant.edition not in old.editions or variant.players not in old.player_counts:
        return None
    settings = tuple(pair for pair in variant.settings if settable(old.editions[variant.edition], pair[0]) == pair[0])
    return Variant(variant.edition, variant.players, settings)


def compare(
    old: NamedRules,
    new: NamedRules,
    options: Options,
    moves: int,
    verify: Verifier | None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """Compares two versions. The options must fit the new version, and apply to the old one as far as they can. Without
    `verify`, or if the versions differ only in wording, nothing is verified."""
    chosen = variants(new.rules, options.edition, options.players, options.settings)
    compile_everything(new.rules, chosen)
    common = {variant: earlier for variant in chosen if (earlier := _counterpart(old.rules, variant))}
    editions = dict.fromkeys(variant.edition for variant in common)
    comparison = Comparison(
        old=old.name,
        new=new.name,
        seed=options.seed,
        rules=list(rule_changes(old.rules, new.rules)),
        settings=list(setting_changes(old.rules, new.rules)),
        same_play=[name for name in editions if plays_the_same(old.rules.editions[name], new.rules.editions[name])],
    )
    results: list[Result] = []
    if verify and any(rule.change != "reworded" for rule in comparison.rules):
        before, after = verify_both(old, new, options, verify)
        comparison.verdicts, comparison.exit_code = list(verdict_changes(before, after, common)), after.exit_code
        results = after.results + (before.results if before else [])
    settled = set(comparison.same_play)
    for done, (variant, earlier) in enumerate(common.items()):
        if variant.edition not in settled:
            progress(done, len(common))
            engines = Playable(compile_game(old.rules, earlier)), Playable(compile_game(new.rules, variant))
            here = (one for one in results if (one.edition, one.players) == (variant.edition, variant.players))
            found = search(*engines, [one.moves for one in here if one.moves], moves, options.seed)
            comparison.searches.append(found)
            if found.difference:
                settled.add(variant.edition)
                comparison.exit_code = 1 if found.difference.new_faults else comparison.exit_code
    return comparison
