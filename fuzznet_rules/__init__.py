"""Write a tabletop game once; play it, prove things about it and publish it.

The names below are the whole public Python API. Everything in the subpackages may change.
"""

from fuzznet_rules.engine.game import Game, Position, load
from fuzznet_rules.engine.notation import IllegalMove
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.diagnostics import RulesError

__all__ = ["Game", "IllegalMove", "Position", "RuleFault", "RulesError", "load"]
