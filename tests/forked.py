"""Runs `fuzznet` in a fork of a process that has imported it, since importing is most of what a small command costs."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from fuzznet_rules.cli.main import main

CAN_FORK = sys.platform == "linux"
PATIENCE = 600
LOADED = [
    __name__,
    "hypothesis",
    "typer._adapters",
    "fuzznet_rules.cli.app",
    "fuzznet_rules.backends.llvm.backend",
    "fuzznet_rules.playtest.running.simulation",
    "fuzznet_rules.rulebook.pages.publication",
    "fuzznet_rules.verify.run",
]


def _command(arguments, folder, environment, streams):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.stdin = ["fuzznet", *arguments], os.fdopen(0, encoding="utf-8")
    main()


def run(arguments, folder, typed):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LOADED)
    with TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "errors")]
        for path, text in zip(streams, (typed, "", ""), strict=True):
            path.write_text(text, "utf-8")
        process = context.Process(target=_command, args=(arguments, folder, dict(os.environ), streams))
        process.start()
        process.join(PATIENCE)
        process.kill()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(path.read_text("utf-8") for path in streams[1:]))
