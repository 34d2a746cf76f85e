"""Says exactly, in SMT-LIB, whether a path leads through a graph, in a size that grows only with its edges.

Each point gets a flag for being reached, and a rank. An open point that a reached one leads to is reached, so no true
path is missed. A reached point is open, and is led to by one of lower rank, so none is made up.
"""

from collections.abc import Iterator, Sequence


def declarations(name: str, points: int) -> Iterator[str]:
    for point in range(points):
        yield f"(declare-const {name}r{point} Bool)"
        yield f"(declare-const {name}d{point} (_ BitVec {points.bit_length()}))"


def constraints(name: str, is_open: Sequence[str], edges: Sequence[int]) -> Iterator[str]:
    """The constraints of one search for a path. They can always be met, and then `{name}r1` is the answer."""
    earlier: list[list[int]] = [[] for _ in is_open]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        earlier[end].append(start)
    yield f"(= {name}r0 {is_open[0]})"
    for point in range(1, len(is_open)):
        reached = " ".join(f"{name}r{one}" for one in earlier[point])
        lower = " ".join(f"(and {name}r{one} (bvult {name}d{one} {name}d{point}))" for one in earlier[point])
        yield f"(= {name}r{point} (and {is_open[point]} (or false false {reached})))"
        yield f"(=> {name}r{point} (or false false {lower}))"


def comparison(one: str, its_open: Sequence[str], other: str, others_open: Sequence[str]) -> str:
    """The law that opening more points of a graph takes no path away. It follows from the rest, but is hard to find."""
    within = " ".join(f"(=> {first} {second})" for first, second in zip(its_open, others_open, strict=True))
    return f"(=> (and {within} {one}r1) {other}r1)"
