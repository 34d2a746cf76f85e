"""What `record.py` tries on a release. The tests don't read this: each corpus holds its own copy of what was tried."""

# Small rule sets for the outcomes that the shipped ones never have.
_HEAD = 'language 1\ngame "{}"\nplayers 2\n\n'
_RACE = """setting finish: 1 to 9 = 4
each player has place: 0 to 10
turn:
    choose go(steps in 1 to 2)
    me.place += steps
end home at once when me.place >= finish
score distance = me.place
"""
EXTRA_RULES = {
    "race": _HEAD.format("Race")
    + _RACE
    + """
always near "Nobody goes far past the finish":
    every p in Player: p.place <= finish + 1
possible second_wins "The second seat can win":
    game_over and winners == {seat(2)}
example "Two steps":
    play go 2
    expect seat(1).place == 2
""",
    "wrong": _HEAD.format("Wrong")
    + _RACE.replace("= 4", "= 5").replace("+= steps", "+= 3 - steps")
    + """
always slow "Nobody gets far":
    seat(1).place >= 0 and seat(1).place < 3
possible too_far "Somebody reaches the last place":
    seat(1).place == 10
example "Two steps":
    play go 2
    expect seat(1).place == 2
""",
    "unchecked": _HEAD.format("Unchecked") + _RACE + "setting spare = 1\n",
    "overflow": _HEAD.format("Overflow")
    + """state height: 0 to 3 = 2
turn:
    choose leap
    height += 2
end top at once when height == 3
""",
    "passing": _HEAD.format("Passing")
    + """state height: 0 to 100000
state rested: flag
turn:
    choose:
        wait: do nothing
        rest: rested = true
        climb:
            require rested
            height += 1
            rested = false
end top at once when height == 100000
still possible reachable "The top can be reached":
    by raising height, then raising (if rested then 1 else 0)
    game_over
""",
    "market": _HEAD.format("Market")
    + """kind Colour: red, green, blue
kind Card from "tables/cards.csv" with cost: 0 to 9, copies: 1 to 3, colour: Colour or none, is_wild: flag,
    likes: set of Colour, effect: text
state stock: pile of Card = card.copies of each card in Card, seen by nobody
each player has hand: pile of Card, seen by owner
each player has stall: pile of Card
setup dealing:
    for p in Player:
        deal 3 from stock to p.hand
turn:
    choose sell(cards in 1 to 2 of me.hand):
        move cards from me.hand to me.stall
end sold_out at once when count(me.hand) == 0
score value = sum card in me.stall: card.cost + count(card.likes) + (if card.is_wild then 10 else 0)
score reds = count card in me.stall: card.colour == red
possible second_wins "The second seat can win":
    game_over and winners == {seat(2)}
""".replace(",\n    likes", ", likes"),
    "twice": _HEAD.format("Twice") + _RACE + "setting finish = 2\nlet far = finsh + 1\n",
}
OTHER_FILES = {
    "market/tables/cards.csv": (
        "Cards of the market;;;;;;;\r\n\r\nNotes;Name;COPIES;Cost;Colour;Is wild;Likes;Effect\r\n"
        'old;Royal Guard;2;3;Red;no;"red; blue";"Guards; ""firmly""."\r\n'
        ";Caf\u00e9;3;1;;x;;Sells cr\u00eapes.\r\n;Mill;2;0;green;;green;\r\n;Well;1;9;blue;0;red, green;Deep.\r\n"
    ).encode("cp1252"),
    "love_letter/progress.rules": """still possible a_round_can_be_won "A round can always be won":
    only when players == 2
    whenever not game_over
    by lowering count(stock)
    some p in Player: p.tokens > before(p.tokens)

still possible a_priest_can_look "Whoever holds a Priest can look at a card":
    only when players == 2
    whenever not game_over and Priest in to_move.hand and no p in Player: p.is_protected
    by lowering count(stock)
    played(inspect)
""",
}
EXAMPLES = ["goofspiel", "hanabi", "hearts", "kuhn_poker", "love_letter", "pig"]
"""Those of the manual that are kept."""
VERIFIED = [
    *("kuhn_poker", "market", "orchard", "overflow", "race", "unchecked", "wrong"),
    "love_letter --players 2",
    "spec --edition family --players 2",
]
SAVE_PLANS = ["passing", "love_letter --players 2"]
"""FuzzNet Labs comes with its plans."""

# `RULES EDITION PLAYERS NAME=JSON...`
VARIANTS = [
    "spec family 2",
    "goofspiel standard 3 cards=4",
    "hanabi standard 3",
    "hearts standard 4",
    "kuhn_poker standard 2",
    "love_letter standard 2 tokens_to_win=2",
    "love_letter standard 4 tokens_to_win=1",
    "market standard 2",
]

# Records as people type them, in the forms that the manual shows.
_SHORT = "set: target=10\n"
TYPED_RECORDS = {
    "pig/numbered": f"Friday's game\n{_SHORT}1. roll\n2) face 6\n(3) roll\nMove 4: face 5\n- stop (too early?)\n",
    "pig/who_moved": f"{_SHORT}seat 1: roll; chance: face 1\nP2 roll\nface 6\nPlayer 2 - stop\n",
    "pig/spreadsheet": "No.,Player,Move,Notes\n1,Alice,roll,\n2,chance,face 6,lucky\n3,Alice,stop,\n4,Bob,roll,\n",
    "pig/markdown": "| Player | Move |\n| --- | --- |\n| P1 | roll |\n| chance | face 4 |\n| P1 | stop |\n",
    "pig/chance_left_out": f"{_SHORT}roll\n?\nroll\nface ?\nstop\n",
    "orchard/from_example": "from-example: buying\nbuy apple\n",
    "market/deal_left_out": "sell {royal_guard, CAF\u00c9}\nsell {Well}\nsell {Mill}\n",
}

# Records that `play` writes: its arguments, and what is typed.
PLAYED_RECORDS = {
    "goofspiel/played_by_bots": ("--bots random,random --set cards=5 --seed 1", ""),
    "hanabi/played_by_bots": ("--bots careful,careful --seed 1", ""),
    "hearts/played_by_bots": ("--bots random,random,random,random --seed 1", ""),
    "love_letter/played_by_bots": ("--bots random,random,random --set tokens_to_win=2 --seed 1", ""),
    "love_letter/left_unfinished": ("--seed 2", "quit\n"),
    "market/played_by_bots": ("--bots random,random --seed 1", ""),
    "spec/played_by_bots": ("--bots racer,farmer --seed 1", ""),
    "spec/played_by_three": ("--edition family --players 3 --bots racer,racer,random --seed 2", ""),
}
# Commands that write records into the folder that is named last.
SAVED_RECORDS = ["verify wrong --fresh --save-failures", "simulate kuhn_poker --games 1 --jobs 1 --save"]

# Games that are begun in the page: the form's choices, who plays, and how many buttons are pressed. Some links that
# the pages of these sites hold are kept too.
LINKS = {
    "market": [({}, ["person", "person"], 3), ({}, ["random", "random"], 0)],
    "kuhn_poker": [({}, ["person", "random"], 1), ({}, ["person", "person"], 1)],
    "orchard": [({"edition": "quick", "players": "3"}, ["person", "thrifty", "person"], 12)],
    "love_letter": [
        ({}, ["person", "person"], 14),
        ({"players": "4"}, ["person", "random", "person", "random"], 25),
        ({"players": "3"}, ["random", "random", "random"], 0),
    ],
    "spec": [({}, ["person", "racer"], 30), ({"edition": "family", "players": "3"}, ["racer", "racer", "racer"], 0)],
}

ODDS = ["odds orchard", "odds pig --set target=10"]

# Between them, the commands of a group should show each field with each type that it can have.
_FEW = "--games 20 --jobs 1"
JSON_OUTPUTS = {
    "check": ["check unchecked", "check twice", "check pig --players 9"],
    "verify": [
        "verify wrong --fresh --jobs 1 --set finish=6 --save-failures failures",
        "verify unchecked --fresh --jobs 1",
    ],
    "mutate": ["mutate race --sample 3 --jobs 1"],
    "diff": [
        "diff race wrong --jobs 1 --moves 500",
    ],
    "replay": [
        "replay records/pig/numbered.txt pig",
        "replay records/market/deal_left_out.txt market",
    ],
    "simulate": [
        f"simulate orchard {_FEW} --bots thrifty,random --set goal=3 --set frost=no --set favourite=pear",
        f"simulate pig {_FEW} --move-limit 1",
    ],
    "sweep": [f"simulate race {_FEW} --sweep finish=3..4"],
    "fault report": [f"simulate orchard {_FEW} --edition quick --set goal=9"],
    "odds": ["odds orchard --set goal=3"],
}
CSV_OUTPUTS = [f"simulate race {_FEW}"]

# Commands whose exit code, and codes of errors, are kept. They run in order, in one folder.
EXITS = [
    "--version",
    "init copy",
    "init race",
    "check unchecked",
    "check twice",
    "check nowhere",
    "check pig --fly",
    "check pig --edition fly",
    "check pig --players 3",
    "check pig --set target=1,000",
    "verify race --claim fly",
    "verify race --budget 0",
    "verify race --save-failures pig",
    "verify race --fresh --time-limit 0.001",
    "play pig --bots fly",
    "replay race/race.rules pig",
    "replay records/pig/numbered.txt pig --html race/race.rules",
    "simulate race --sweep finish",
    "odds race",
    "docs race --report reports/market.json",
    "docs race --report race/race.rules",
]
