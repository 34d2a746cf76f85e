"""What pyproject.toml asks for on each system, and what the workflows run."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement

FIRST_ON_NODE_24 = {
    "cache": 5,
    "checkout": 5,
    "deploy-pages": 5,
    "setup-python": 6,
    "upload-artifact": 6,
    "upload-pages-artifact": 5,
}


@pytest.mark.parametrize(
    ("system", "machine", "python", "newest"),
    [
        ("linux", "x86_64", "3.11", "0.50.0"),
        ("linux", "aarch64", "3.14", "0.50.0"),
        ("linux", "armv7l", "3.11", None),
        ("darwin", "arm64", "3.13", "0.50.0"),
        ("darwin", "x86_64", "3.13", "0.45.1"),
        ("darwin", "x86_64", "3.14", None),
        ("win32", "AMD64", "3.11", "0.50.0"),
        ("win32", "ARM64", "3.11", None),
        ("win32", "ARM64", "3.12", "0.50.0"),
        ("win32", "ARM64", "3.15", None),
    ],
)
def test_llvmlite_is_asked_for_where_it_has_wheels(root, system, machine, python, newest):
    listed = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    there = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    asked = [one for one in map(Requirement, listed) if one.name == "llvmlite" and one.marker.evaluate(there)]
    assert [max(one.specifier.filter(["0.45.1", "0.46.0", "0.50.0"])) for one in asked] == [newest] * bool(newest)


def test_no_action_targets_node_20(root):
    for file in (*root.glob(".github/workflows/*"), *root.glob("fuzznet_rules/cli/commands/*.yml.jinja")):
        for action, major in re.findall(r"uses: actions/(\S+)@v(\d+)", file.read_text(encoding="utf-8")):
            assert int(major) >= FIRST_ON_NODE_24[action], (file.name, action)
