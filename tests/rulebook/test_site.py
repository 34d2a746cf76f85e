"""Building the site, checking its links, and writing it without harming other files."""

import json
from hashlib import sha256

import pytest

from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.rulebook.site.building import Manual, broken_links, build_site
from fuzznet_rules.rulebook.site.output import MANIFEST, write_site


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.html") if path.is_file()}


def test_a_rebuild_removes_only_its_own_unchanged_files(tmp_path):
    (tmp_path / "mine.html").write_bytes(b"mine")
    write_site(tmp_path, {"index.html": b"1", "old/gone.html": b"1", "edited.html": b"1"})
    (tmp_path / "edited.html").write_bytes(b"my words")
    write_site(tmp_path, {"index.html": b"2"})
    assert contents(tmp_path) == {"index.html": b"2", "mine.html": b"mine", "edited.html": b"my words"}


@pytest.mark.parametrize("in_the_way", ["index.html", "index.html/inside.html", "assets"])
def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path, in_the_way):
    (tmp_path / in_the_way).parent.mkdir(exist_ok=True)
    (tmp_path / in_the_way).write_bytes(b"mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(RulesError, match="is in the way"):
        write_site(tmp_path, {"a.html": b"1", "index.html": b"1", "assets/b.html": b"1"})
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / in_the_way).read_bytes() == b"mine"


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    (site := tmp_path / "site").mkdir()
    (outside := tmp_path / "outside.html").write_bytes(b"mine")
    (site / "link").symlink_to(tmp_path)
    names = ["../outside.html", str(outside), "link/outside.html"]
    (site / MANIFEST).write_text(json.dumps({"files": {name: [sha256(b"mine").hexdigest()] for name in names}}))
    write_site(site, {"index.html": b"1"})
    assert outside.read_bytes() == b"mine"


def test_links_anchors_and_remote_files_are_checked():
    page = b"""<a href="b/c.html?x=1#here"></a> <a href="https://example.org"></a> <a href="#"></a>
        <a href="b/c.html#there"></a> <a href="d.html"></a> <img src="https://example.org/x.png">"""
    assert list(broken_links({"index.html": page, "b/c.html": b'<a id="here" href="../index.html"></a>'})) == [
        "index.html links to b/c.html#there, but that page has no such anchor",
        "index.html links to d.html, which is not in the site",
        "index.html would load https://example.org/x.png from the network",
    ]


def test_a_manual_follows_the_rulebook_and_is_checked_strictly(nim, book_of, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "mkdocs.yml").write_text("site_name: x\nnav:\n  - Notes: index.md\n")
    (tmp_path / "docs/index.md").write_text("# Notes\n\n[up](#notes)")
    book, manual = book_of(nim()), Manual.read(tmp_path / "mkdocs.yml")
    front = build_site(book, manual)["index.html"]
    assert b"Take one or two" in front and front.index(b"verified.html") < front.rindex(b"manual/index.html")
    (tmp_path / "docs/index.md").write_text("# Notes\n\n[down](#missing)")
    with pytest.raises(RulesError, match="#missing"):
        build_site(book, manual)


@pytest.mark.parametrize("text", ["nav: [", "site_name: x", "- a", "nav: []\ndocs_dir: nowhere"])
def test_a_bad_manual_is_a_located_error(tmp_path, text):
    (tmp_path / "mkdocs.yml").write_text(text)
    with pytest.raises(RulesError, match=r"mkdocs.yml:1:\d+: error\[bad-manual\]"):
        Manual.read(tmp_path / "mkdocs.yml")
