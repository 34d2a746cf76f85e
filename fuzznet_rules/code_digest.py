"""Identifies fuzznet's own code, wherever it is installed and however its lines end."""

from hashlib import sha256
from pathlib import Path


def _digest(root: Path) -> str:
    packages, patterns = ("fuzznet_rules", "solver"), ("[!.]*.py", "[!.]*.lark")
    files = (file for package in packages for pattern in patterns for file in (root / package).rglob(pattern))
    digest = sha256()
    for name in sorted(file.relative_to(root).as_posix() for file in files):
        digest.update(repr((name, (root / name).read_bytes().splitlines())).encode())
    return digest.hexdigest()[:16]


CODE_DIGEST = _digest(Path(__file__).parents[1])
"""The digest, taken on import, since a worker goes on running the code that it loaded when its files are upgraded."""
