"""Drafts the GitHub workflow that verifies a designer's rules, and works out where it can install fuzznet from."""

import json
import os
import re
import subprocess
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from jinja2 import Environment

from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files.repository import repository_of

_ADVICE = (
    "fuzznet is not on PyPI, so give --install-from a URL such as git+https://HOST/OWNER/REPOSITORY@COMMIT, "
    "or a wheel or a copy of fuzznet that you commit to this repository"
)


def _inside(path: Path, top: Path) -> str | None:
    """The path as the workflow names it, with a dot so that it can't read as an option or as a package's name."""
    real = Path(os.path.realpath(path))
    return "/".join([".", *real.relative_to(top).parts]) if real.is_relative_to(top) else None


def _public(url: str) -> str | None:
    """The URL without the parts that can hold credentials. None if GitHub's runner would need a key or this machine."""
    found = re.fullmatch(r"(https?://)(?:[^/?#]*@)?([^/?#@]+/[^?#]*).*", url)
    return found[1] + found[2] if found else None


def _cloned_from(folder: Path) -> str | None:
    """The newest commit here that the clone's origin has too."""

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, stdin=subprocess.DEVNULL)
        return "" if done.returncode else os.fsdecode(done.stdout).strip()

    if not (folder / ".git").exists() or not (url := _public(git("config", "remote.origin.url"))):
        return None
    pushed = git("rev-parse", "--remotes=origin").split()
    commit = pushed and git("merge-base", "HEAD", *pushed)
    return f"git+{url}@{commit}" if commit else None


def _installed_from(top: Path) -> str | None:
    """Where this copy of fuzznet came from, as the installer noted in `direct_url.json`."""
    try:
        noted = json.loads(distribution("fuzznet").read_text("direct_url.json") or "{}")
        if noted["url"].startswith("file:"):
            path = Path(url2pathname(urlsplit(noted["url"]).path))
            own = path.exists() and repository_of(path) == top
            return _inside(path, top) if own else _cloned_from(path)
        if (url := _public(noted["url"])) and (versioned := noted.get("vcs_info")):
            url = f"{versioned['vcs']}+{url}@{versioned['commit_id']}"
        return url and url + (f"#subdirectory={noted['subdirectory']}" if "subdirectory" in noted else "")
    except (PackageNotFoundError, OSError, ValueError, KeyError):
        return None


def _source(asked: str | None, top: Path) -> str:
    if asked is None:
        source, why = _installed_from(top), "this copy of fuzznet didn't come from a place that GitHub can read"
    elif found := re.fullmatch(r"(?:git\+)?https?://([^/]+)/\S+", asked):
        source = None if "@" in found[1] or "?" in asked else asked
        why = "the URL has a user name or a query, which may be secret and would be committed"
    else:
        source = _inside(Path(asked), top) if asked and os.path.exists(asked) else None
        why = "--install-from names neither an https URL nor anything in this repository"
    if source is None:
        raise error("bad-option", f"the workflow can't install fuzznet: {why}", help=_ADVICE)
    return source


def _quoted(text: str) -> str:
    if "${{" in text or not text.isprintable():
        raise error("bad-option", f"a workflow can't name {text}", help="give it a plainer name")
    return json.dumps(text, ensure_ascii=False)


def workflow_for(rules: Path, install_from: str | None) -> tuple[Path, str, str]:
    """The workflow's path, its text, and where it installs fuzznet from."""
    top = repository_of(rules)
    if top is None or (place := _inside(rules, top)) is None:
        raise error("bad-option", f"--github needs {rules} to be in a git repository", help="run `git init` first")
    source, name = _source(install_from, top), "-".join(["fuzznet", *re.findall(r"\w+", place.lower())])[:100]
    templates = Environment(variable_start_string="<<", variable_end_string=">>", keep_trailing_newline=True)
    templates.filters["quoted"] = _quoted
    template = templates.from_string(Path(__file__).with_name("workflow.yml.jinja").read_text(encoding="utf-8"))
    store = Path(place).parent / ".fuzznet" if rules.is_file() else Path(place, ".fuzznet")
    text = template.render(rules=place, source=source, store=store.as_posix(), name=name)
    return top / ".github/workflows" / f"{name}.yml", text, source
