"""The native back end: the IR and kernels as LLVM text, compiled in memory. Only integers from rule files reach it."""
