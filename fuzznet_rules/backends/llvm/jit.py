"""Compiles LLVM text for this machine, or to WebAssembly. The only importer of llvmlite."""

from enum import IntEnum
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from fuzznet_rules.backends.llvm.wasm_locals import MOST_LOCALS, most_locals
from fuzznet_rules.long_steps import abandonable, shown

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
llvm.set_option("", "-x86-cmov-converter=false")


def _features() -> str:
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:
        return ""


class Optimisation(IntEnum):
    """How hard LLVM optimises. Rules are written out already folded and shared, so LLVM's full pipeline would treble
    their compile time to make them slightly faster. Kernels are small, and gain from its inlining."""

    LIGHT = 0
    RULES = 1
    KERNEL = 2
    HOT = 3
    """For a kernel and the rules as one, once they have run for long enough to repay it."""


def _optimised(text: str, machine: Any, effort: Optimisation) -> Any:
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2 if effort is Optimisation.HOT else 1)
    options.loop_unrolling = options.loop_vectorization = False
    builder = llvm.create_pass_builder(machine, options)
    if effort >= Optimisation.KERNEL:
        passes = builder.getModulePassManager()
    else:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        if effort is Optimisation.RULES:
            passes.add_simplify_cfg_pass()
    passes.run(module, builder)
    return module


class Code:
    """Machine code, which lasts as long as this object."""

    def __init__(self, text: str, effort: Optimisation) -> None:
        target, level = llvm.Target.from_triple(llvm.get_process_triple()), 0 if effort is Optimisation.LIGHT else 2
        machine = target.create_target_machine(llvm.get_host_cpu_name(), _features(), opt=level, jit=True)
        with shown("compiling to machine code"), abandonable():
            self._backend = llvm.create_mcjit_compiler(_optimised(text, machine, effort), machine)
            self._backend.finalize_object()

    def address(self, function: str) -> int:
        return int(self._backend.get_function_address(function))


@cache
def wasm_machine(effort: int = 0) -> Any:
    """LLVM's target machine for WebAssembly, or None if this build can't write it."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        target = llvm.Target.from_triple("wasm32-unknown-unknown")
    except RuntimeError:
        return None
    # A browser optimises the code itself, and doing that here too takes ten times as long.
    return target.create_target_machine(
        "mvp", "+bulk-memory,+sign-ext", opt=effort, reloc="static", codemodel="default"
    )


@cache
def _wasm_kernel(text: str) -> str:
    return str(_optimised(text, wasm_machine(), Optimisation.KERNEL))


def web_assembly(rules: str, kernel: str) -> bytes:
    """An object file that needs no linker: its addresses hold as they are, with its data at the start of memory.
    Without optimising, each value has a local of its own, and a browser allows a function only so many."""

    def emitted(effort: int) -> bytes:
        module = _optimised(rules, wasm_machine(), Optimisation.RULES)
        module.link_in(llvm.parse_assembly(_wasm_kernel(kernel)))
        return bytes(wasm_machine(effort).emit_object(module))

    with shown("compiling for the browser"), abandonable():
        return code if most_locals(code := emitted(0)) <= MOST_LOCALS else emitted(1)
