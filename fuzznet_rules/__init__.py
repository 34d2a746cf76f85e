"""Write a tabletop game once; play it, prove things about it and publish it.

The names below are the whole public Python API. Everything in the subpackages may change.
"""

# They load on first use, since this module runs before the command can catch Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from fuzznet_rules.game.notation import IllegalMove
    from fuzznet_rules.game.positions import Game, Position, SeatView, load
    from fuzznet_rules.ir.interpret import RuleFault
    from fuzznet_rules.ir.results import GameResult
    from fuzznet_rules.language.diagnostics import RulesError
else:
    _HOMES = {
        **dict.fromkeys(("Game", "Position", "SeatView", "load"), "game.positions"),
        "GameResult": "ir.results",
        "IllegalMove": "game.notation",
        "RuleFault": "ir.interpret",
        "RulesError": "language.diagnostics",
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]


__all__ = ["Game", "GameResult", "IllegalMove", "Position", "RuleFault", "RulesError", "SeatView", "load"]
