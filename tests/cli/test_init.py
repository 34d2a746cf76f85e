import pytest


def contents(folder):
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {file: (folder / file).read_bytes() for file in files if not any(part[0] == "." for part in file.parts)}


@pytest.mark.parametrize("name", ["my games/new", "."])
def test_init_copies_the_shipped_rules(fuzznet, tmp_path, root, name):
    assert fuzznet("init", name).returncode == 0
    assert contents(tmp_path / name) == contents(root / "spec")
    assert not list((tmp_path / name).glob(".*"))


@pytest.mark.parametrize("name", [".", "claims.rules"])
def test_init_overwrites_nothing(fuzznet, tmp_path, name):
    (tmp_path / "claims.rules").write_text("mine")
    done = fuzznet("init", name)
    assert done.returncode == 2 and "not an empty folder" in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
