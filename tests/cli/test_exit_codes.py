"""The exit table, through a subprocess. Ctrl-C is tested with each command that waits or runs for long."""

import pytest

POT = "state pot: 0 to 3\nturn:\n    choose bet\n    pot += 1\n"
ENDS = POT + "end full at once when pot == 3\n"


@pytest.mark.parametrize(
    ("rules", "command", "code"),
    [
        (ENDS + 'always small "Small": pot <= 3', "verify game.rules", 0),
        (ENDS + 'always small "Small": pot <= 2', "verify game.rules", 1),
        (ENDS + 'example "Two":\n    play bet\n    expect pot == 2', "verify game.rules", 1),
        (POT, "verify game.rules", 1),
        (POT, "play game.rules --bots random,random", 1),
        (ENDS + "let x = pot + true", "verify game.rules", 2),
        (ENDS, "verify game.rules --claim nothing", 2),
        (ENDS, "check game.rules --players 3", 2),
        (ENDS, "check", 2),
        (ENDS, "check game.rules --no-such-option", 2),
        (ENDS, "replay missing.txt game.rules", 2),
    ],
)
def test_exit_code(fuzznet, write_rules, rules, command, code):
    write_rules(rules)
    done = fuzznet(*command.split())
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert code != 2 or (done.stderr and not done.stdout)
