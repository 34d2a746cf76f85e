"""`fuzznet lsp`. The server is in `server`; the other modules answer its questions and know nothing of the protocol."""

from typing import Annotated

import typer


def lsp(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Serve an editor over standard input and output, with the Language Server Protocol."""
    from fuzznet_rules.cli.lsp.server import server

    server.start_io()
