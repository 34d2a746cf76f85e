"""A digest of what a program does, which leaves out where it was written and what its messages say."""

from dataclasses import fields, is_dataclass
from hashlib import sha256

from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.expressions import Site, Var
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.statements import Routine

_IGNORED = {"span", "reason", "sources", "title", "variables", "locals", "words"}


def fingerprint(program: Program, *more: object) -> str:
    """A digest that programs share only if they are the same game. `more` may be formulas about it, in tuples."""
    known: dict[int, bytes] = {}

    def digest(part: object) -> bytes:
        if not (isinstance(part, tuple) or is_dataclass(part)):
            return f"{part!r};".encode()
        if id(part) not in known:
            if isinstance(part, Routine):
                known[id(part)] = f"routine {len(known)};".encode()  # What its own calls of it see.
            if isinstance(part, Var):
                below: list[object] = [len(known), part.low, part.high]
            elif isinstance(part, Site):
                below = [part.kind]
            elif isinstance(part, Sort):
                below = [part.family, *part.names]
            elif isinstance(part, tuple):
                below = list(part)
            else:
                below = [getattr(part, field.name) for field in fields(part) if field.name not in _IGNORED]
            known[id(part)] = sha256(b"".join(map(digest, [type(part).__name__, *below]))).digest()
        return known[id(part)]

    return digest((program, more)).hex()
