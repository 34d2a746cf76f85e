"""Compiles LLVM text for this machine. The only importer of llvmlite."""

from enum import IntEnum

import llvmlite.binding as llvm

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


def _features() -> str:
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:
        return ""


class Optimisation(IntEnum):
    """Rules are written out already folded and shared, so LLVM's full pipeline would treble their compile time to make
    them slightly faster. Kernels are small, and gain from its inlining."""

    LIGHT = 0
    RULES = 1
    KERNEL = 2


class Code:
    """Machine code, which lasts as long as this object."""

    def __init__(self, text: str, effort: Optimisation) -> None:
        target, level = llvm.Target.from_triple(llvm.get_process_triple()), 0 if effort is Optimisation.LIGHT else 2
        machine = target.create_target_machine(llvm.get_host_cpu_name(), _features(), opt=level, jit=True)
        module = llvm.parse_assembly(text)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_unrolling = options.loop_vectorization = False
        builder = llvm.create_pass_builder(machine, options)
        if effort is Optimisation.KERNEL:
            passes = builder.getModulePassManager()
        else:
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            if effort is Optimisation.RULES:
                passes.add_simplify_cfg_pass()
        passes.run(module, builder)
        self._backend = llvm.create_mcjit_compiler(module, machine)
        self._backend.finalize_object()

    def address(self, function: str) -> int:
        return int(self._backend.get_function_address(function))
