"""Reads the members of a kind, and their attributes, from a designer's own spreadsheet.

`finding` gets each file as text, by way of `workbooks` if it is one. `grid` cuts that into cells, `headings` finds the
columns, `rows` leaves out what is no member, `members` finds their labels, `naming` gives them names, and `cells`
reads their values. `filling` puts it all in the syntax tree.
"""
