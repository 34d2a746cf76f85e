"""Speaks the Language Server Protocol, through pygls."""

import asyncio
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes, urlparse

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.formatting import formatted
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.lsp import names
from fuzznet_rules.lsp.completion import suggestions
from fuzznet_rules.lsp.project import Project, project_of
from fuzznet_rules.versions import version_of

PAUSE_IN_TYPING = 0.2
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_ITEMS = {
    "local": lsp.CompletionItemKind.Variable,
    "rule": lsp.CompletionItemKind.Value,
    "member": lsp.CompletionItemKind.EnumMember,
    "part": lsp.CompletionItemKind.Field,
    "builtin": lsp.CompletionItemKind.Function,
    "keyword": lsp.CompletionItemKind.Keyword,
}
_SYMBOLS: dict[type, lsp.SymbolKind] = {
    **dict.fromkeys((s.NamesKind, s.SetKind, s.RowsKind, s.OrderingsKind), lsp.SymbolKind.Enum),
    **dict.fromkeys((s.State, s.Note, s.Deck, s.History), lsp.SymbolKind.Variable),
    **dict.fromkeys((s.Definition, s.Procedure, s.Score, s.Measure), lsp.SymbolKind.Function),
    **dict.fromkeys((s.Action, s.Phase, s.Step, s.Answer), lsp.SymbolKind.Method),
    **dict.fromkeys((s.Ending, s.Event), lsp.SymbolKind.Event),
    **dict.fromkeys((s.Claim, s.Require), lsp.SymbolKind.Boolean),
    **dict.fromkeys((s.Example, s.Term, s.Ruling), lsp.SymbolKind.String),
    s.Team: lsp.SymbolKind.Constant,
    s.Setting: lsp.SymbolKind.Constant,
    s.Edition: lsp.SymbolKind.Namespace,
}


def _path(uri: str) -> str:
    """The path of a document. Text that has never been saved has only its URI."""
    path = to_fs_path(uri) or uri
    if "\ufffd" in path and path != uri and os.name == "posix":  # The name isn't UTF-8.
        return os.fsdecode(unquote_to_bytes(urlparse(uri).path))
    return path


class RulesServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("fuzznet", version_of("fuzznet"), text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self._projects: dict[Project, Project] = {}
        self._marked: set[str] = set()
        self._checking: asyncio.Task[None] | None = None
        self._worker = ThreadPoolExecutor(1)
        self.was_shut_down = False

    def _open_texts(self) -> dict[str, str]:
        return {_path(document.uri): document.source for document in self.workspace.text_documents.values()}

    def _uri(self, path: str) -> str:
        documents = self.workspace.text_documents.values()
        opened = next((one.uri for one in documents if _path(one.uri) == path), None)
        return opened or (Path(path).as_uri() if Path(path).is_absolute() else path)

    def project(self, uri: str) -> tuple[Project, Source]:
        """A document's project and source. Until a file changes it is the same project, with what it has worked out."""
        texts = self._open_texts()
        found = project_of(_path(uri), {_path(uri): self.workspace.get_text_document(uri).source, **texts})
        if len(self._projects) > 2 * len(texts):
            self._projects = {found: self._projects.get(found, found)}
        found = self._projects.setdefault(found, found)
        return found, found.source(_path(uri))

    def _typed_line(self, source: Source, number: int) -> str:
        """A line as the editor has it, where an accent may be a character of its own."""
        line = source.line(number + 1)
        if line.isascii() or (text := self._open_texts().get(source.path)) is None:
            return line
        return "".join(re.split(r"\r\n?|\n", text)[number : number + 1])

    def offset(self, source: Source, position: lsp.Position) -> int:
        typed, codec = self._typed_line(source, position.line), self.workspace.position_codec
        column = codec.position_from_client_units([f"{typed}\n"], lsp.Position(0, position.character)).character
        above = source.text.split("\n")[: position.line]
        return min(sum(map(len, above)) + len(above) + len(_composed(typed[:column])), len(source.text))

    def _position(self, place: Span) -> lsp.Position:
        typed, column = self._typed_line(place.source, place.line - 1), place.column - 1
        while column < len(typed) and len(_composed(typed[: column + 1])) < place.column:
            column += 1
        return lsp.Position(place.line - 1, self.workspace.position_codec.client_num_units(typed[:column]))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self._position(span), self._position(Span(span.source, span.end, span.end)))

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self._uri(span.file), self.range(span))

    def name_at(self, uri: str, position: lsp.Position) -> tuple[Project, s.Name | None]:
        project, source = self.project(uri)
        return project, names.name_at(project.rules, source, self.offset(source, position))

    def check_soon(self) -> None:
        if self._checking:
            self._checking.cancel()
        self._checking = asyncio.ensure_future(self._check())

    async def _check(self) -> None:
        """Publishes the open projects' diagnostics. It compiles in a thread, so that questions are still answered."""
        await asyncio.sleep(PAUSE_IN_TYPING)
        found: dict[str, dict[Diagnostic, None]] = {path: {} for path in (*self._marked, *self._open_texts())}
        try:
            for project in {self.project(one.uri)[0] for one in self.workspace.text_documents.values()}:
                for one in await asyncio.wrap_future(self._worker.submit(lambda p: p.diagnostics, project)):
                    span = one.span and project.opened_at(one.span)
                    found.setdefault(span.file if span else project.sources[0].path, {})[replace(one, span=span)] = None
        except Exception as problem:
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, f"fuzznet can't check: {problem!r}"))
            return
        self._marked = {path for path, diagnostics in found.items() if diagnostics}
        for path, diagnostics in found.items():
            converted = [self._diagnostic(one) for one in list(diagnostics)[:200]]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(self._uri(path), converted))

    def _diagnostic(self, one: Diagnostic) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            range=self.range(one.span or Span(Source("", ""), 0, 0)),
            message="\n".join(filter(None, [one.message, one.note, one.help])),
            severity=_SEVERITIES[one.severity],
            code=one.code,
            source="fuzznet",
            tags=[lsp.DiagnosticTag.Unnecessary] if one.code in ("unused", "unreachable") else None,
            related_information=[lsp.DiagnosticRelatedInformation(self.location(at), why) for at, why in one.related],
        )

    def symbol(self, node: s.Node, label: s.Name | s.Template) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            name=label.text if isinstance(label, s.Name) else label.raw.strip() or "(untitled)",
            kind=_SYMBOLS.get(type(node), lsp.SymbolKind.Object),
            range=self.range(node.span),
            selection_range=self.range(label.span),
            children=[self.symbol(*part) for part in names.parts(node)],
        )


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.lstrip("\ufeff"))


def _markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)


server = RulesServer()


def _on_change(method: str) -> None:
    @server.feature(method)
    def changed(_: Any) -> None:
        server.check_soon()


_on_change(lsp.TEXT_DOCUMENT_DID_OPEN)
_on_change(lsp.TEXT_DOCUMENT_DID_CHANGE)
_on_change(lsp.TEXT_DOCUMENT_DID_SAVE)
_on_change(lsp.TEXT_DOCUMENT_DID_CLOSE)
_on_change(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)


@server.feature(lsp.SHUTDOWN)
def shutdown(_: None) -> None:
    server.was_shut_down = True


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    project, name = server.name_at(params.text_document.uri, params.position)
    if name and (text := names.about(project.rules, name)):
        return lsp.Hover(_markdown(text), server.range(name.span))
    return None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    project, name = server.name_at(params.text_document.uri, params.position)
    declared = project.rules.analysis.references.get(name) if name else None
    return server.location(project.opened_at(declared.span)) if declared else None


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    project, name = server.name_at(params.text_document.uri, params.position)
    if name is None:
        return []
    declared = (
        [project.opened_at(names.declaration_of(project.rules, name).span)]
        if params.context.include_declaration
        else []
    )
    return [server.location(span) for span in dict.fromkeys([*declared, *names.uses_of(project.rules, name)])]


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
def completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    project, source = server.project(params.text_document.uri)
    return [
        lsp.CompletionItem(
            one.word,
            kind=_ITEMS[one.what],
            detail=one.detail or None,
            documentation=_markdown(names.inert(one.prose)) if one.prose else None,
            sort_text=f"{at:05}",
        )
        for at, one in enumerate(suggestions(project.rules, source, server.offset(source, params.position)))
    ]


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    """One edit of the whole document. There is none for a document with a syntax error, which is marked already."""
    typed = server.workspace.get_text_document(params.text_document.uri).source
    source = source_from_text(_path(params.text_document.uri), typed)
    try:
        text = formatted(source)
    except RulesError:
        return []
    *above, last = re.split(r"\r\n?|\n", typed)
    end = lsp.Position(len(above), server.workspace.position_codec.client_num_units(last))
    ends = text.replace("\n", "\r\n") if "\r\n" in typed else text
    return [] if text == source.text else [lsp.TextEdit(lsp.Range(lsp.Position(0, 0), end), ends)]


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    project, source = server.project(params.text_document.uri)
    own = (one for one in project.rules.top_level if one.span.source == source)
    symbols = [server.symbol(one, label) for one in own if (label := names.label_of(one))]
    able = server.client_capabilities.text_document
    if able and able.document_symbol and able.document_symbol.hierarchical_document_symbol_support:
        return symbols
    return list(_flattened(symbols, params.text_document.uri, None))


def _flattened(symbols: Iterable[lsp.DocumentSymbol], uri: str, inside: str | None) -> Iterator[lsp.SymbolInformation]:
    for one in symbols:
        place = lsp.Location(uri, one.range)
        yield lsp.SymbolInformation(location=place, name=one.name, kind=one.kind, container_name=inside)
        yield from _flattened(one.children or (), uri, one.name)
