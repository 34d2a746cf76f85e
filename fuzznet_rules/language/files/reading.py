"""Finds and reads the files that users write."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import chardet

from fuzznet_rules.language import limits
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.source import Source, Span

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "cp1252", "mac-roman"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
]
_DOCUMENTS = {
    b"{\\rtf": "rich text (RTF)",
    b"PK\x03\x04": "a word processor's document or a zip archive",
    b"\xd0\xcf\x11\xe0": "a word processor's document",
    b"%PDF": "a PDF",
}
_LINE_END = re.compile(r"\r\r\n|\r\n?|[\v\x85\u2028\u2029]")
_AFTER_PAGE_BREAK = re.compile(r'^(?:[^\S\n]*>|(?:[^"#\n]|"[^"\n]*")*#)[^\f\n]*(\f)[^\S\n]*[^#>\s]', re.MULTILINE)
_NEARLY_RULES = re.compile(
    r"(?![.#]|~\$).+[.,] ?(rules?|ruels|rulse|rles|ruls|rulez|rulles)"
    r"(\.(txt|text|rtfd?|docx?|odt|pages|pdf|md|markdown|html?))*[ .]*",
    re.IGNORECASE,
)


Stamp: TypeAlias = tuple[int, int, int] | None
_noted: list[dict[Path, Stamp]] = []


def stamp_of(path: Path) -> Stamp:
    """The file's time, size and inode, if it is there. Asking for these again and again notices a save on a network
    drive too, and by an editor that replaces the file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None


def source_from_text(path: str, text: str) -> Source:
    """The text as a source. Letters are composed, since an accent can be typed in two ways that look the same."""
    text = _LINE_END.sub("\n", text.lstrip("\ufeff"))
    return Source(path, unicodedata.normalize("NFC", text))


def encoding_of(data: bytes) -> str:
    """The likeliest encoding of `data`. Text with many control characters is taken for UTF-8."""
    return chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"] or "utf-8"


def read_source(path: Path) -> Source:
    return decode_source(str(path), read_bytes(path))


def outside(span: Span) -> RulesError:
    advice = "put the file beside the rule files, or in a folder below them, and name it from there"
    return error("unreadable-file", "only a file inside the rules' own folder can be read", span, advice)


def relative_name(name: str, span: Span) -> PurePosixPath:
    """The name of a file that a rule names. It must lead down from the rules' folder."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:|~|[a-z]+://", name):
        raise outside(span)
    return path


def beside(span: Span, name: str) -> Path:
    """The file that the rule at `span` names. Letter case and the form of accents count only where they must, since
    they don't on every computer."""
    path = folder = Path(span.file).parent
    try:
        for part in relative_name(name, span).parts:
            others = [] if (path / part).exists() or not path.is_dir() else sorted(one.name for one in path.iterdir())
            alike = [one for one in others if _folded(one) == _folded(part)]
            path /= alike[0] if len(alike) == 1 else part
        if not path.resolve().is_relative_to(folder.resolve()):
            raise outside(span)
        for found in _noted:
            nearest = next(one for one in (path, *path.parents) if one.exists())
            found.setdefault(nearest, stamp_of(nearest))
        if not path.is_file():
            others = [one.name for one in path.parent.iterdir()] if path.parent.is_dir() else []
            others = [one for one in others if _folded(Path(one).stem) == _folded(path.stem)] or others
            raise error("unreadable-file", f"there is no such file as `{name}`", span, did_you_mean(path.name, others))
    except (OSError, ValueError, RuntimeError) as problem:
        raise error("unreadable-file", f"cannot read `{name}`: {problem}", span) from None
    return path


@contextmanager
def noting_named_files() -> Iterator[dict[Path, Stamp]]:
    """Collects each file that the rules name meanwhile, as it was just before it was read. For one that is missing, it
    is the nearest folder."""
    _noted.append(found := dict[Path, Stamp]())
    try:
        yield found
    finally:
        _noted.pop()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def read_bytes(path: Path, most: int = limits.FILE_BYTES) -> bytes:
    """The file's bytes, but no more than it takes to tell that it is too large."""
    start = Span(Source(str(path), ""), 0, 0)
    try:
        with path.open("rb") as file:
            return file.read(min(most, path.stat().st_size or most) + 1)
    except OSError as problem:
        raise error("unreadable-file", f"cannot read this file: {problem.strerror}", start) from None


def decode_text(path: str, data: bytes) -> str:
    start = Span(Source(path, ""), 0, 0)
    if document := next((name for mark, name in _DOCUMENTS.items() if data.startswith(mark)), None):
        raise error("bad-encoding", f"this file is {document}, not plain text", start, "save it again as plain text")
    try:
        return data.decode(encoding_of(data)).lstrip("\ufeff").removesuffix("\x1a")
    except UnicodeDecodeError as problem:
        message = f"this file is not text, or is damaged: byte {problem.start + 1:,} can't be read"
        raise error("bad-encoding", message, start, "save it again as UTF-8") from None


def decode_source(path: str, data: bytes) -> Source:
    if len(data) > limits.FILE_BYTES:
        raise limits.too_large("this file has too many bytes", limits.FILE_BYTES, Span(Source(path, ""), 0, 0))
    return source_from_text(path, decode_text(path, data))


def is_rule_file(path: Path) -> bool:
    """Whether the path is a rule file, and not a hidden lock file or copy that an editor leaves beside an open one."""
    return path.suffix.lower() == ".rules" and not path.name.startswith((".", "~$"))


def stamps_of_rule_files(rules: Path) -> dict[Path, Stamp]:
    """Misnamed ones are among them, since they are reported."""
    with suppress(OSError):
        files = (
            (one for one in rules.iterdir() if is_rule_file(one) or _NEARLY_RULES.fullmatch(one.name))
            if rules.is_dir()
            else [rules]
        )
        return {one: stamp_of(one) for one in files}
    return {}


def rule_files(path: Path) -> list[Path]:
    """The one file, or the folder's `*.rules` files in the order of their names."""
    advice = "name a folder of .rules files, or start one with `fuzznet init DIR`"
    if not path.exists():
        raise error("no-rules", f"there are no rules at {path}", help=advice)
    if not path.is_dir():
        return [path]
    files = sorted((file for file in path.iterdir() if not file.is_dir()), key=lambda file: file.name)
    if misnamed := next((f for f in files if f.suffix.lower() == ".txt" and is_rule_file(f.with_suffix(""))), None):
        advice = f"rename it to {misnamed.stem}, or move it out of the folder"
        start = Span(Source(str(misnamed), ""), 0, 0)
        raise error("misnamed-file", "this looks like a rule file, but its name ends in .txt", start, advice)
    if not (found := [file for file in files if is_rule_file(file)]):
        if nearly := next(misnamed_files(path), None):
            advice = nearly.help or advice
        raise error("no-rules", f"{path} has no .rules files", help=advice)
    return found


def misnamed_files(folder: Path) -> Iterator[Diagnostic]:
    """Warns of files that were probably meant as rules. Editors' backups are not among them."""
    for file in sorted(folder.iterdir()) if folder.is_dir() else ():
        if _NEARLY_RULES.fullmatch(file.name) and not is_rule_file(file):
            message = "this looks like a rule file, but it is not read, since its name doesn't end in .rules"
            advice = f"save `{file.name}` as plain text with a name that ends in .rules, or move it out of the folder"
            yield Diagnostic("misnamed-file", message, Span(Source(str(file), ""), 0, 0), advice, severity="warning")


def page_breaks(source: Source) -> Iterator[Diagnostic]:
    """Warns of text after a form feed, which is a space, although some editors show what follows it on a new line."""
    for found in _AFTER_PAGE_BREAK.finditer(source.text) if "\f" in source.text else ():
        message = "a page break doesn't end the line, so what follows it is not read as a rule or a move"
        place = Span(source, *found.span(1))
        yield Diagnostic("stray-character", message, place, "start a new line instead", severity="warning")
