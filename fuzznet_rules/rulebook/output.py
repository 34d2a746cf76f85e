"""Writes a site into a folder, replacing or deleting only files that an earlier build wrote and nobody has changed."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.language.diagnostics import error

MANIFEST = ".fuzznet-site.json"


class _Manifest(BaseModel):
    """For each path, the digests that mark it as ours: two while a build is replacing it."""

    format: Literal[1] = 1
    files: dict[str, list[str]]


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def _written_before(folder: Path) -> dict[str, list[str]]:
    if not (folder / MANIFEST).exists():
        return {}
    try:
        return _Manifest.model_validate_json((folder / MANIFEST).read_bytes()).files
    except ValidationError:
        raise error("not-ours", f"{folder / MANIFEST} is damaged", help="name a new or empty folder") from None


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).resolve() == folder.resolve() / name and not Path(name).is_absolute()


def _holds(folder: Path, name: str, digests: list[str]) -> bool:
    path = folder / name
    return path.is_file() and _is_inside(folder, name) and _digest(path.read_bytes()) in digests


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """If anything is in the way, nothing is written."""
    if folder.exists() and not folder.is_dir():
        raise error("not-ours", f"{folder} is not a folder")
    old, new = _written_before(folder), {name: [_digest(data)] for name, data in sorted(files.items())}
    both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
    for name in new:
        path = folder / name
        blocked = not _is_inside(folder, name) or any((folder / parent).is_file() for parent in Path(name).parents)
        if blocked or (path.exists() and not _holds(folder, name, both[name])):
            message = f"{path} is in the way: fuzznet didn't write it, or it has been changed since"
            raise error("not-ours", message, help="move it, or name another folder with --out")
    write_atomically(folder / MANIFEST, _Manifest(files=both).model_dump_json())
    for name, data in files.items():
        if not _holds(folder, name, new[name]):
            write_atomically(folder / name, data)
    for name in old.keys() - new.keys():
        if _holds(folder, name, old[name]):
            (folder / name).unlink()
    write_atomically(folder / MANIFEST, _Manifest(files=new).model_dump_json())
