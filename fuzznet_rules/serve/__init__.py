"""`fuzznet serve`: the designer's pages, which follow each edit, and tables at which friends play.

`preview` keeps the rulebook, the verdicts and the playtests fresh, with the work done in `jobs`. `tables` hosts games.
`app` joins them to addresses, behind the `guard`. Nothing here writes to the rules.
"""
