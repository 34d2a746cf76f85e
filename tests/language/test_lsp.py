"""Drives `fuzznet lsp` in a subprocess through pygls's client, as an editor would."""

import asyncio
import json
import os
import shutil
import sys
import unicodedata
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from markdown_it import MarkdownIt
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from fuzznet_rules.lsp.project import project_of

HEADER = 'language 1\ngame "T"\nplayers 2\nturn:\n    choose go\n'


class Editor:
    """In the text given to `place`, `|` marks the cursor."""

    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.texts, self.marks, self.messages = {}, {}, []
        self.loop = asyncio.new_event_loop()
        self.client = LanguageClient("test", "1")

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.marks[Path(to_fs_path(params.uri) or params.uri).name] = list(params.diagnostics)

        @self.client.feature(lsp.WINDOW_SHOW_MESSAGE)
        def show(params):
            self.messages.append(params.message)

    def run(self, work):
        async def running():
            return await asyncio.wait_for(work(), 120)

        return self.loop.run_until_complete(running())

    def notify(self, method, params):
        self.run(lambda: asyncio.sleep(0, getattr(self.client, method)(params)))

    def start(self):
        env = {**os.environ, "PYTHONPATH": str(self.root)}
        self.run(lambda: self.client.start_io(sys.executable, "-m", "fuzznet_rules", "lsp", "--stdio", env=env))
        outline = lsp.DocumentSymbolClientCapabilities(hierarchical_document_symbol_support=True)
        able = lsp.ClientCapabilities(text_document=lsp.TextDocumentClientCapabilities(document_symbol=outline))
        self.run(lambda: self.client.initialize_async(lsp.InitializeParams(able)))
        self.notify("initialized", lsp.InitializedParams())

    def stop(self):
        self.run(lambda: self.client.shutdown_async(None))
        self.notify("exit", None)
        self.run(self.client.stop)
        self.loop.close()

    def document(self, name):
        return lsp.TextDocumentIdentifier(name if name.startswith("untitled:") else (self.folder / name).as_uri())

    def open(self, name, text=None):
        self.texts[name] = (self.folder / name).read_text(encoding="utf-8") if text is None else text
        item = lsp.TextDocumentItem(self.document(name).uri, "fuzznet", 1, self.texts[name])
        self.notify("text_document_did_open", lsp.DidOpenTextDocumentParams(item))

    def type(self, name, old, new):
        assert old in self.texts[name]
        self.texts[name] = self.texts[name].replace(old, new, 1)
        document = lsp.VersionedTextDocumentIdentifier(2, self.document(name).uri)
        change = lsp.TextDocumentContentChangeWholeDocument(self.texts[name])
        self.notify("text_document_did_change", lsp.DidChangeTextDocumentParams(document, [change]))

    def close(self, name):
        del self.texts[name]
        self.notify("text_document_did_close", lsp.DidCloseTextDocumentParams(self.document(name)))

    def place(self, name, text):
        before = self.texts[name][: self.texts[name].index(text.replace("|", "")) + text.index("|")]
        return lsp.Position(before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2)

    def ask(self, question, shape, name, text=None, **more):
        params = shape(
            text_document=self.document(name), **({"position": self.place(name, text)} if text else {}), **more
        )
        return self.run(lambda: getattr(self.client, f"text_document_{question}_async")(params))

    def marked(self, name, *codes):
        """Waits until the file has exactly these."""

        async def waiting():
            while name not in self.marks or [one.code for one in self.marks[name]] != list(codes):
                assert not self.messages
                await asyncio.sleep(0.02)

        self.run(waiting)
        return self.marks[name]


@pytest.fixture(scope="module")
def running(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor") / "my r\u00e8gles"
    shutil.copytree(root / "spec", folder)
    editor = Editor(root, folder)
    editor.start()
    yield editor
    editor.stop()


@pytest.fixture
def editor(running):
    yield running
    for name in list(running.texts):
        running.close(name)
    running.marks.clear()
    assert not running.messages


def test_an_unsaved_edit_marks_other_files_until_it_is_undone(editor):
    editor.open("04_turn.rules")
    editor.type("04_turn.rules", "let everybody_passed", "let everyone_passed")
    [mark] = editor.marked("claims.rules", "unknown-name")
    assert "did you mean `everyone_passed`?" in mark.message
    [mark] = editor.marked("04_turn.rules", "unknown-name")
    assert mark.range.start == editor.place("04_turn.rules", "where |everybody_passed")
    editor.close("04_turn.rules")
    assert editor.marked("claims.rules") == []


def test_mistakes_that_only_compiling_finds_and_both_places_of_a_conflict(editor):
    editor.open("01_overview.rules")
    editor.type("01_overview.rules", "players 2 to 4", "players 2 to 5")
    assert "5 players" in editor.marked("02_components.rules", "fault")[0].message
    editor.type("01_overview.rules", "players 2 to 5", "players 2 to 4\nlet market_size = 3")
    [mark] = editor.marked("02_components.rules", "named-twice")
    assert mark.related_information[0].location.uri == editor.document("01_overview.rules").uri


def test_columns_count_as_the_editor_does(editor):
    name = "untitled:Untitled-1"
    editor.open(name, 'language 1\r\ngame "T"\r\nplayers 2\r\nturn:\r\n    choose go\r\nlet cafe\u0301 = 1\r\n')
    editor.type(name, "let", 'term "\U0001f3b2 e\u0301 {cafe\u0301} {oops}"\r\nlet')
    [mark] = editor.marked(name, "unknown-name")
    assert mark.range == lsp.Range(editor.place(name, "{|oops}"), editor.place(name, "{oops|}"))
    found = editor.ask("definition", lsp.DefinitionParams, name, "{cafe\u0301|}")
    assert found.range == lsp.Range(editor.place(name, "let |cafe"), editor.place(name, "| = 1"))


def test_two_games_in_one_folder_stand_apart(editor, orchard):
    editor.open("orchard.rules", f"{orchard}let spare = 1\n")
    assert editor.marked("orchard.rules", "unused")[0].severity == lsp.DiagnosticSeverity.Warning


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "require com|plete(me",
            ["let complete(p: Player, route: Route)", "`true` or `false`", "all three of its slots"],
        ),
        ("roll_dice(|Die)", ["kind Die = 1 to 3"]),
        ("data_on(me, rou|te) >=", ["route in Route", "`route` is a Route."]),
        ("in face_|up(test_cards) else", ["face_up(deck)", "face-up row"]),
        ("**{pass_|mark} or more", ["setting pass_mark = 18", "a number"]),
    ],
)
def test_hover(editor, text, expected):
    editor.open("07_test.rules")
    shown = editor.ask("hover", lsp.HoverParams, "07_test.rules", text).contents.value
    assert all(words in shown for words in expected), shown


def test_nothing_is_said_of_plain_prose(editor):
    editor.open("07_test.rules")
    assert editor.ask("hover", lsp.HoverParams, "07_test.rules", "Testing is h|ow") is None


def test_definition_and_references_cross_files(editor):
    editor.open("07_test.rules")
    editor.open("06_train.rules")
    found = editor.ask("definition", lsp.DefinitionParams, "07_test.rules", "add_|data(target)")
    assert found.uri == editor.document("06_train.rules").uri
    assert found.range.start == editor.place("06_train.rules", "procedure |add_data")
    context = lsp.ReferenceContext(include_declaration=True)
    uses = editor.ask("references", lsp.ReferenceParams, "06_train.rules", "procedure |add_data", context=context)
    assert [use.uri.rpartition("/")[2] for use in uses] == ["06_train.rules", "06_train.rules", "07_test.rules"]


@pytest.mark.parametrize(
    ("typed", "offered", "absent"),
    [
        ("    if me.|", {"placed", "data"}, {"start", "pass_mark", "if"}),
        ("    if pass_mark > ma|", {"max_data", "card", "node", "count", "frog"}, {"refill", "placed", "animal"}),
        ("    ref|", {"refill", "restock_market"}, {"setting"}),
        ("    repeat up |", {"to"}, {"pass_mark"}),
        ("    # ma|", set(), {"max_data"}),
        ("> Up to {ma|", {"max_data"}, {"refill"}),
        ("> Up to ma|", set(), {"max_data"}),
        ("sett|", {"setting", "action"}, {"pass_mark"}),
    ],
)
def test_completion_in_an_unfinished_line(editor, typed, offered, absent):
    editor.open("05_design.rules")
    editor.type("05_design.rules", "from design_cards\n", f"from design_cards\n{typed[:-1]}\n")
    items = editor.ask("completion", lsp.CompletionParams, "05_design.rules", f"design_cards\n{typed}")
    labels = {item.label for item in items}
    assert offered <= labels
    assert not absent & labels


def test_outline(editor):
    editor.open("07_test.rules")
    symbols = {one.name: one for one in editor.ask("document_symbol", lsp.DocumentSymbolParams, "07_test.rules")}
    assert [one.name for one in symbols["test"].children] == [
        "test_card_is_up",
        "failed_test_discard",
        "spend_test_card",
    ]
    assert symbols["pass_mark"].kind == lsp.SymbolKind.Constant
    assert symbols["test"].selection_range.start == editor.place("07_test.rules", "action |test(")
    assert "Moving a token off the route" in symbols


@pytest.mark.parametrize(
    "prose",
    [
        "<img src=x> \\<b>hi</b> <!-- a --> <command:quit>",
        "![a](https://example.invalid/a.png) [b](command:quit) `[c`](command:quit)",
        "[a] ![a]\n>\n> [a]: command:quit",
    ],
)
def test_prose_stays_text(editor, prose):
    editor.open(
        name := "untitled:prose", f"{HEADER}> **Bold** `a[b] < c`\n> {prose}\nlet spare = 1\nlet more = spare\n"
    )
    offered = editor.ask("completion", lsp.CompletionParams, name, "= sp|are")
    hover = editor.ask("hover", lsp.HoverParams, name, "= sp|are")
    for shown in (hover.contents, next(one.documentation for one in offered if one.label == "spare")):
        page = MarkdownIt().render(shown.value)
        assert "<strong>Bold</strong> <code>a[b] &lt; c</code>" in page and "command:quit" in page
        assert not any(tag in page for tag in ("<a ", "<img", "<b>", "<!--"))


def plain_session(fuzznet, *messages):
    """As a client that declares no capabilities. Gives the exit code and the results."""
    bodies = [
        json.dumps({"jsonrpc": "2.0", **one})
        for one in ({"id": 0, "method": "initialize", "params": {"capabilities": {}}}, *messages, {"method": "exit"})
    ]
    typed = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    done = fuzznet("lsp", input=typed.encode(), encoding=None)
    replies = (json.loads(one.partition(b"\r\n\r\n")[2]) for one in done.stdout.split(b"Content-Length")[1:])
    return done.returncode, {one["id"]: one.get("result") for one in replies if "id" in one}


def opening(uri, text):
    document = {"uri": uri, "languageId": "fuzznet", "version": 1, "text": text}
    return {"method": "textDocument/didOpen", "params": {"textDocument": document}}


def test_only_an_exit_after_shutdown_is_a_success(fuzznet):
    assert plain_session(fuzznet, {"id": 1, "method": "shutdown"})[0] == 0
    assert plain_session(fuzznet)[0] == 1


def test_the_outline_is_flat_unless_the_client_asks(fuzznet, root):
    uri = (file := root / "spec/07_test.rules").as_uri()
    asking = {"id": 1, "method": "textDocument/documentSymbol", "params": {"textDocument": {"uri": uri}}}
    symbols = plain_session(fuzznet, opening(uri, file.read_text(encoding="utf-8")), asking)[1][1]
    assert all(one["location"]["uri"] == uri and "children" not in one for one in symbols)
    assert next(one for one in symbols if one["name"] == "spend_test_card")["containerName"] == "test"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names")
def test_file_names_that_are_not_utf8(fuzznet, tmp_path):
    first, second = (tmp_path / os.fsdecode(name) for name in (b"\xe8.rules", b"\xe9.rules"))
    first.write_text(f"{HEADER}let one = 1\n")
    second.write_text(text := "let two = one\n")
    place = {"textDocument": {"uri": second.as_uri()}, "position": {"line": 0, "character": 11}}
    asking = {"id": 1, "method": "textDocument/definition", "params": place}
    assert plain_session(fuzznet, opening(second.as_uri(), text), asking)[1][1]["uri"] == first.as_uri()


@pytest.mark.parametrize("spelling", ["games/R\u00c8GLES.rules", "games/re\u0300gles.rules", "GAMES/r\u00e8gles.rules"])
def test_another_spelling_is_the_same_file(tmp_path, monkeypatch, spelling):
    (folder := tmp_path / "games").mkdir()
    (folder / "game.rules").write_text(HEADER)
    (folder / "r\u00e8gles.rules").write_text("let saved = 1\n")

    def as_on_macos(function):
        def forgiving(path, **options):
            inside = str(path).removeprefix(str(tmp_path))
            known = f"{tmp_path}{unicodedata.normalize('NFC', inside).lower()}"
            return function(path if inside == str(path) else known, **options)

        return forgiving

    if sys.platform == "linux":
        monkeypatch.setattr(os, "stat", as_on_macos(os.stat))
        monkeypatch.setattr(os, "listdir", as_on_macos(os.listdir))
        monkeypatch.setattr(os, "scandir", as_on_macos(os.scandir))
    elif not (tmp_path / spelling).exists():
        pytest.skip("this file system tells them apart")
    texts = {str(folder / "game.rules"): HEADER, str(tmp_path / spelling): "let typed = 1\n"}
    for path in texts:
        assert {source.path: source.text for source in project_of(path, texts).sources} == texts


def test_formatting_is_one_edit_and_none_after_a_syntax_error(editor):
    def edits():
        options = lsp.FormattingOptions(tab_size=2, insert_spaces=False)
        return editor.ask("formatting", lsp.DocumentFormattingParams, "untitled:1", options=options)

    editor.open("untitled:1", "turn :\r\n\tchoose go#\U0001f438")
    [edit] = edits()
    assert edit.range == lsp.Range(lsp.Position(0, 0), lsp.Position(1, 13))
    assert edit.new_text == "turn:\r\n    choose go  #\U0001f438\r\n"
    editor.type("untitled:1", "turn :", "turn : :")
    assert not edits()
