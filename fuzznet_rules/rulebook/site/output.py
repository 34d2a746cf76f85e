"""Writes a site, or other files, into a folder. It replaces or deletes only what an earlier build wrote and nobody has
changed."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from fuzznet_rules.atomic_files import check_file, check_folder, write_atomically
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.leftovers import remove_leftovers

MANIFEST = ".fuzznet-site.json"


class Output(NamedTuple):
    """What a command writes: its own manifest, so that it leaves another's files alone, and the files it always has."""

    manifest: str
    always: tuple[str, ...]


_SITE = Output(
    MANIFEST, ("index.html", "play.html", "verified.html", "assets/rulebook.css", "search/search_index.json")
)


class _Manifest(BaseModel):
    """For each path, the digests that mark it as ours: two while a build is replacing it."""

    format: Literal[1] = 1
    files: dict[str, list[str]]


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def _written_before(manifest: Path) -> dict[str, list[str]]:
    if not manifest.exists():
        return {}
    try:
        return _Manifest.model_validate_json(manifest.read_bytes()).files
    except ValidationError:
        raise error("not-ours", f"{manifest} is damaged", help="name a new or empty folder") from None


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).resolve() == folder.resolve() / name and not Path(name).is_absolute()


def _holds(folder: Path, name: str, digests: list[str]) -> bool:
    path = folder / name
    return path.is_file() and _is_inside(folder, name) and _digest(path.read_bytes()) in digests


def _refuse_strangers(folder: Path, digests: Mapping[str, list[str]]) -> None:
    """Raises an error unless each of these paths is free, or holds a file with one of its digests."""
    for name, ours in digests.items():
        path = folder / name
        blocked = not _is_inside(folder, name) or any((folder / parent).is_file() for parent in Path(name).parents)
        if blocked or (path.exists() and not _holds(folder, name, ours)):
            message = f"{path} is in the way: fuzznet didn't write it, or it has been changed since"
            raise error("not-ours", message, help="move it, or name another folder with --out")


def _folders_of(folder: Path, names: Iterable[str]) -> list[Path]:
    """The subfolders that these files lie in, each before its parent."""
    inner = {parent for name in names if _is_inside(folder, name) for parent in Path(name).parents[:-1]}
    return [folder / one for one in sorted(inner, reverse=True)]


def check_site_folder(folder: Path, output: Output = _SITE) -> None:
    """Refuses what is sure to stop `write_site`, as far as that can be told before the site is built."""
    if folder.exists() and not folder.is_dir():
        raise error("not-ours", f"{folder} is not a folder")
    check_file(folder / output.manifest)
    old = _written_before(folder / output.manifest)
    _refuse_strangers(folder, {name: old.get(name, []) for name in output.always})
    for inner in filter(Path.is_dir, _folders_of(folder, [*old, *output.always])):
        check_folder(inner)


def write_site(folder: Path, files: Mapping[str, bytes], output: Output = _SITE) -> None:
    """Writes the site's files, or none if anything is in the way. The manifest lists a file before it is begun, so
    wherever a build is killed, the next one finishes or removes all that it did."""
    check_site_folder(folder, output)
    old = _written_before(folder / output.manifest)
    new = {name: [_digest(files[name])] for name in sorted(files)}
    both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
    _refuse_strangers(folder, {name: both[name] for name in new})
    changed = [name for name in files if not _holds(folder, name, new[name])]
    for name in changed:
        check_file(folder / name)
    write_atomically(folder / output.manifest, _Manifest(files=both).model_dump_json())
    for name in changed:
        write_atomically(folder / name, files[name])
    for name in old.keys() - new.keys():
        if _holds(folder, name, old[name]):
            (folder / name).unlink()
    for inner in _folders_of(folder, old):
        remove_leftovers(inner)
        with suppress(OSError):  # Only an empty folder goes.
            inner.rmdir()
    write_atomically(folder / output.manifest, _Manifest(files=new).model_dump_json())
