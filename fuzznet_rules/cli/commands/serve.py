"""`fuzznet serve`."""

import errno
import socket
import sys
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.terminal import say, warn
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files.reading import rule_files

Port = Annotated[int, typer.Option("--port", metavar="N", min=0, max=65535, help="With 0, any that is free.")]
Host = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="Listen here, so that other machines can reach the server.")
]
Url = Annotated[
    str | None,
    typer.Option("--url", metavar="URL", help="Where friends reach the server, through a proxy or a tunnel."),
]
Playtests = Annotated[
    Path | None,
    typer.Option("--playtests", metavar="DIR", help="Where hosted games are kept; by default, beside the rules."),
]
Browser = Annotated[bool, typer.Option("--browser/--no-browser", help="From a terminal, open the pages in a browser.")]


def _origin(url: str) -> str:
    """The URL as a browser would write it in `Origin`."""
    try:
        parts = urlsplit(url.strip().lower())
        is_usual = parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme))
        if parts.scheme in ("http", "https") and parts.hostname and not (parts.path.strip("/") or parts.query):
            return f"{parts.scheme}://{parts.netloc.removesuffix(f':{parts.port}') if is_usual else parts.netloc}"
    except ValueError:
        pass
    raise error(
        "bad-option", f"`{url}` is not the address of a whole site", help="write it as https://games.example.org"
    )


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as problem:
        is_taken = isinstance(problem, OSError) and problem.errno == errno.EADDRINUSE
        why = "something else is using that port" if is_taken else str(problem)
        advice = "name another with --port" if is_taken else "--host takes one of this machine's own addresses"
        raise error("bad-option", f"can't listen at {host}, port {port}: {why}", help=advice) from None


def serve(
    rules: options.Rules = options.DEFAULT_RULES,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    url: Url = None,
    playtests: Playtests = None,
    browser: Browser = True,
) -> None:
    """Show the rulebook, the table, the verdicts and the playtests as you edit, and host games for your friends."""
    if not rules.exists():
        rule_files(rules)
    outside, host = url and _origin(url), host.strip("[]") or "0.0.0.0"
    with _listen(host, port) as listener:
        from fuzznet_rules.serve import app
        from fuzznet_rules.serve.guard import Whereabouts
        from fuzznet_rules.serve.tables.hall import playtests_beside

        where = Whereabouts(host, listener.getsockname()[1], outside)
        say(f"Serving {rules} at {where.for_designer}")
        if not where.is_private:
            say(f"Keep that address to yourself. Friends' links will start with {where.for_friends}")
        say("Save a file to see the change. Ctrl-C stops.")
        sys.stdout.flush()
        if browser and sys.stdout.isatty():
            webbrowser.open(where.for_designer)
        app.serve(listener, rules, playtests or playtests_beside(rules), where, lambda words: warn(f"warning: {words}"))
