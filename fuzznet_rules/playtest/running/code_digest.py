"""Identifies fuzznet's own code, wherever it is installed and however its lines end."""

from hashlib import sha256
from pathlib import Path


def _digest(package: Path) -> str:
    files = (file for pattern in ("[!.]*.py", "[!.]*.lark") for file in package.rglob(pattern))
    digest = sha256()
    for name in sorted(file.relative_to(package).as_posix() for file in files):
        digest.update(repr((name, (package / name).read_bytes().splitlines())).encode())
    return digest.hexdigest()[:16]


CODE_DIGEST = _digest(Path(__file__).parents[2])
"""The digest, taken on import, since a worker goes on running the code that it loaded when its files are upgraded."""
