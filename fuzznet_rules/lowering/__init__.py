"""Compiles checked rules to the IR, by evaluating all that is known before the game starts. Only these names are for
use outside this package."""

from fuzznet_rules.lowering.checking import compile_everything as compile_everything
from fuzznet_rules.lowering.claims.odds import NamedSeat as NamedSeat
from fuzznet_rules.lowering.claims.pins import scenario_variant as scenario_variant
from fuzznet_rules.lowering.compiled import CompiledGame as CompiledGame
from fuzznet_rules.lowering.compiled import Playtest as Playtest
from fuzznet_rules.lowering.compiled import Purpose as Purpose
from fuzznet_rules.lowering.compiled import collector_paused as collector_paused
from fuzznet_rules.lowering.compiled import compile_game as compile_game
from fuzznet_rules.lowering.compiled import reads_first_round as reads_first_round
from fuzznet_rules.lowering.looks.faces import Faces as Faces
from fuzznet_rules.lowering.looks.faces import read_size as read_size
from fuzznet_rules.lowering.queries import queries_about as queries_about
