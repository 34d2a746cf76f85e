"""`fuzznet lsp`."""

import os
import signal
from typing import Annotated

import typer


def lsp(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Serve an editor over standard input and output, with the Language Server Protocol."""
    from fuzznet_rules.worker_pool import handled_signals

    # There is nothing to tidy, and an exception would leave pygls waiting for its next line of input.
    for number in handled_signals():
        signal.signal(number, lambda heard, _: os._exit(128 + heard))
    from fuzznet_rules.lsp.server import server

    server.start_io()
    raise typer.Exit(0 if server.was_shut_down else 1)
