"""Identifies fuzznet's own code, wherever it is installed and however its lines end."""

from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path


def _digest(*packages: str) -> str:
    digest = sha256()
    for package in packages:
        found = find_spec(package)
        assert found and found.origin
        folder = Path(found.origin).parent
        files = (file for pattern in ("[!.]*.py", "[!.]*.lark") for file in folder.rglob(pattern))
        for name in sorted(file.relative_to(folder).as_posix() for file in files):
            digest.update(repr((package, name, (folder / name).read_bytes().splitlines())).encode())
    return digest.hexdigest()[:16]


CODE_DIGEST = _digest("fuzznet_rules", "solver")
"""The digest, taken on import, since a worker goes on running the code that it loaded when its files are upgraded."""
