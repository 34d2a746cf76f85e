"""What each seat can tell, and so what it may be told or offered.

Lowering leaves `cues` in the IR. `following` then follows the control flow once, and finds who can tell each value and
who can tell that each statement was reached. `lowering.finishing` puts what it found in the cues' place.
"""
