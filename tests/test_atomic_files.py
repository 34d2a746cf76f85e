"""Writing a file whole or not at all."""

import errno
import os
import sys

import pytest

from fuzznet_rules.atomic_files import write_atomically


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_permissions(mode, tmp_path):
    (path := tmp_path / "file").touch()
    path.chmod(mode)
    write_atomically(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_write_protected_file_is_left_alone(tmp_path):
    (path := tmp_path / "file").write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="write-protected"):
        write_atomically(path, "new")
    assert path.read_text() == "old"


def test_a_failed_write_names_the_file_and_leaves_nothing_behind(tmp_path, monkeypatch):
    def fail(draft, path):
        assert draft.parent == path.parent
        raise OSError(errno.ENOSPC, "No space left on device", str(draft))

    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(OSError, match="No space") as caught:
        write_atomically(tmp_path / "file", "new")
    assert caught.value.filename == str(tmp_path / "file")
    assert list(tmp_path.iterdir()) == []
