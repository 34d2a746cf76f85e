"""The `fuzznet` command's entry point. It takes charge of signals before it imports anything slow."""

import os
import signal
import sys
import threading


def _unwind(number: int, _: object) -> None:
    """Exits on a signal by an exception, which lets temporary folders be removed. `timeout` signals twice, which must
    not cut that short."""
    handled = sys.exception()
    while handled and not isinstance(handled, SystemExit):
        handled = handled.__context__
    if not handled:
        sys.exit(128 + number)


def _signal_again(swallowed: "sys.UnraisableHookArgs") -> None:
    """Raises a signal again if its exception landed in a finalizer, where it is lost."""
    stop = swallowed.exc_value
    if isinstance(stop, SystemExit) and isinstance(stop.code, int) and stop.code > 128:
        threading.Timer(0.01, signal.raise_signal, [stop.code - 128]).start()
    elif isinstance(stop, KeyboardInterrupt):
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(swallowed)


def main() -> None:
    sys.unraisablehook = _signal_again
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))  # Importing can swallow an exception.
    from fuzznet_rules import long_steps
    from fuzznet_rules.cli.app import run
    from fuzznet_rules.cli.output.streams import prepare_streams

    prepare_streams()
    long_steps.exit_if_a_signal_is_kept_waiting()
    if sys.stderr.isatty():
        long_steps.show_on(sys.stderr)
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), _unwind)
    try:
        signal.signal(signal.SIGINT, usual)
        run()
    except (KeyboardInterrupt, Exception) as problem:
        # Ctrl-C comes wrapped in another error if it lands while a class or an extension module is being set up.
        if any(isinstance(one, KeyboardInterrupt) for one in (problem, problem.__cause__, problem.__context__)):
            sys.exit(130)
        raise
