"""Knows the lines that fuzznet's own commands print around a game, so that their output can be read as a record."""

import re

_VARIANT = r"(?P<edition>\w+), (?P<players>[0-9]{1,6}) players?(?P<settings>(?:, [\w.]+=[^,:;]+)*)"
VARIANT = re.compile(
    rf"^[^\S\n]*+(?:- |[^#\n]*\((?=[^()\n]*; seed ))?{_VARIANT}(?:: .*|; seed \w+\).*|[^\S\n]*)$", re.MULTILINE
)
"""How `verify`, `diff` and `play` say what is being played. Whatever comes before it is the rest of their report."""
STEP = re.compile(r"([0-9]+)\. (?:seat ([0-9]{1,6})|chance): ([^()]+?)(?: \((?!.*[0-9]\. (?:seat|chance)).*)?")
INFERRED = re.compile(r" \(inferred[:)]")
"""The mark after an inferred step. The outcome stays unknown, so that a guess never becomes a fact."""
MORE_OF_A_STEP = re.compile(r" {6,}:(?: .*)?")
"""A further line of a step, since words from a table can have line breaks."""
CUT_SHORT = re.compile(r"\([0-9,]+ earlier moves?\)")
ASIDE = re.compile(
    r"The game is (?:not )?over: .*|Carrying on after move .*|The saved record holds every secret.*|Told to all: .*"
    r"|(?:seat [0-9]+|chance)>(?: /?history)?"
)
CLOSING = re.compile(r"The game is saved in .*|(?:- )?The (?:old|new) version .*|(?:OK|FAILED|UNDECIDED): .* Seed .*")
"""The line that closes a game. Whatever comes after it is the rest of the report."""
