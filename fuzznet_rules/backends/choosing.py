"""Picks the back end: native code wherever it can run."""

import os
from functools import cache
from importlib import import_module

from fuzznet_rules.backends.protocol import Backend
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.ir.program import Program


def why_not_native() -> str | None:
    """Why `open_backend` would fall back to Python, or None if it wouldn't."""
    return "FUZZNET_ENGINE is set to python" if os.environ.get("FUZZNET_ENGINE") == "python" else _llvm_problem()


def why_not_wasm() -> str | None:
    """Why rules can't be compiled for a browser here, or None if they can."""
    try:
        from fuzznet_rules.backends.llvm.jit import wasm_machine
    except (ImportError, OSError):
        return _llvm_problem() or "llvmlite can't be loaded"
    return None if wasm_machine() else "this build of llvmlite can't write WebAssembly"


@cache
def _llvm_problem() -> str | None:
    try:
        import_module("llvmlite.binding").check_jit_execution()
    except ImportError:
        return "llvmlite is not installed"
    except OSError as error:
        return f"llvmlite can't run here ({error})"
    return None


def open_backend(program: Program, *, optimise: bool = False, samples: bool = False, heats: bool = True) -> Backend:
    """The native back end if it can run here. `optimise` makes the rules run faster, and take longer to compile.

    One that `samples` is only for playing at random: at some choices it lists just one legal move, which it draws.
    Unless it `heats`, it never stops in the middle of a game to compile again."""
    if why_not_native():
        return PythonBackend(program, samples=samples)
    from fuzznet_rules.backends.llvm.backend import NativeBackend

    return NativeBackend(program, optimise=optimise, samples=samples, heats=heats)
