"""Prints pip constraints that hold each dependency in pyproject.toml to the lowest version that it allows."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"]:
    if not (found := re.fullmatch(r"([\w.-]+)>=([\w.]+)[^;]*(;.*)?", requirement)):
        sys.exit(f"pyproject.toml: `{requirement}` needs a lower bound, as in name>=1.2")
    print(f"{found[1]}=={found[2]}{found[3] or ''}")
