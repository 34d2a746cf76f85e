"""Where llvmlite is one of the project's dependencies, a test that needs it fails without it, and is not skipped."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

_PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
HAS_LLVM = any(one.name == "llvmlite" and one.marker.evaluate() for one in map(Requirement, _PROJECT["dependencies"]))
needs_native = pytest.mark.skipif(not HAS_LLVM, reason="llvmlite has no wheel for this machine")
