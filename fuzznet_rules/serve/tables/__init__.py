"""Tables at which people play from their own browsers.

A `table` is a `journal` of moves, played by the `engine` of a copy of the rules. `seat_view` is all that a browser is
told of it, `room` takes its requests, and the `hall` finds and opens tables.
"""
