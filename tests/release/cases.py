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
    "climb": _HEAD.format("Climb")
    + """state rung: 0 to 1000000
state tired: flag
turn:
    choose climb
    if rung mod 2 == 1:
        tired = true
    rung = min(1000000, rung + 2)
end top at once when rung == 1000000
always fresh "The climber never tires":
    not tired
""",
    "twice": _HEAD.format("Twice") + _RACE + "setting finish = 2\nlet far = finsh + 1\n",
    "two_only": _HEAD.format("Two only").replace("2", "2 to 3") + _RACE.replace("0 to 10", "0 to 10 = {2: 0}[players]"),
}
INVALID_RULES = ["twice", "two_only"]

# `RULES EDITION PLAYERS NAME=JSON...`
VARIANTS = [
    *(f"spec {edition} {players}" for edition in ("standard", "family", "online") for players in (2, 3, 4)),
    "spec standard 2 pass_mark=12 clean_once_per_test=true",
    'spec standard 3 impossible_for="any_player" train_on_blocked_path=false',
    "spec family 2 data_per_train=3 max_data=4",
    *(f"cant_stop standard {players}" for players in (2, 3, 4)),
    "cant_stop standard 2 columns_to_win=1 runners=2",
    "connect_four standard 2",
    "tic_tac_toe standard 2",
    "pig standard 2",
    "pig standard 2 target=15",
    *(f"orchard {edition} {players}" for edition in ("basic", "quick") for players in (2, 3)),
    'orchard basic 3 goal=6 frost=false favourite="plum"',
]

# Records as people type them. Those of Pig are over only if `target` is read, and in those of Orchard the last buyer
# depends on `frost`.
_PIG = "roll\nface 6\nroll\nface 5\nstop\n"
_SHORT = "set: target=10\n" + _PIG
_DEAL = "plant plum apple pear\ndraw crates pear\ndraw crates apple\n"
_WALK = _DEAL + "walk west oak\nwalk west oak\nbuy pear\n"
_SALE = (
    "edition: quick\nset: goal=9\n" + _DEAL + "buy apple\ndraw crates plum\nwalk west oak\nbuy pear\nwalk east elm\n"
    "gamble\nroll 1\nroll 2\n"
)
TYPED_RECORDS = {
    "spec/friday": "# Friday's game\nedition: family\nplayers: 2\nset: pass_mark=17\n\n"
    "arrange frog fish squirrel rabbit dog\ndraft dog    # she always does\n",
    "spec/shouted": "EDITION: Standard\nPLAYERS: 2\nSet: Impossible_For = ANY_PLAYER\n"
    "ARRANGE Rabbit Squirrel Frog Dog Fish\nDraft Squirrel\ndraft fish\ndraft rabbit\ndraft dog\n"
    "preseed squirrel a2 b2 c2\npreseed  dog  a4 B3 c4\npreseed fish A1 B3 C4\npreseed rabbit A4 B1 C1\n"
    "draw design_cards COLUMN_A\ndraw design_cards middle\ndraw training_cards frog\ndraw training_cards squirrel\n"
    "draw test_cards frog\ndraw test_cards rabbit\nRefresh { } { Squirrel , frog }{rabbit}\n",
    "pig/no_headers": _PIG,
    "pig/empty": "",
    "pig/only_headers": "format: 1\nedition: standard\nplayers: 2\n",
    "pig/comments": "# A: b\n\n  # indented\nset: target=10 # short\n\n"
    "roll#at once\nface 6\n#\nroll\nface 5\n\nstop # !",
    "pig/spaces": "  set :  target = 10  \n\tplayers:2\n \n roll \nface\t6\nroll\nface    5\nstop",
    "pig/letter_case": "FORMAT: 1\nEdition: STANDARD\nSET: Target=10\n" + _PIG.upper(),
    "pig/set_twice_alike": "set: target=10\n" + _SHORT,
    "pig/quoted_value": 'set: target="10"\n' + _PIG,
    "pig/quoted_pair": "set: 'target=10'\n" + _PIG,
    "pig/curly_quotes": "set: target=\u201c10\u201d\n" + _PIG,
    "pig/full_width": "set\uff1a target\uff1d\uff11\uff10\n" + _PIG.replace(" 6", "\u3000\uff16"),
    "pig/invisible": "set:\u00a0target=10\u200b\n" + _PIG.replace("face ", "fa\u00adce\u00a0"),
    "pig/windows": _SHORT.replace("\n", "\r\n").encode("utf-8-sig"),
    "pig/carriage_returns": _SHORT.replace("\n", "\r"),
    **{f"pig/{code}_marked": f"\ufeff{_SHORT}".encode(code) for code in ("utf-16-le", "utf-16-be", "utf-32-le")},
    **{f"pig/{code}": _SHORT.encode(code) for code in ("utf-16-le", "utf-16-be")},
    "pig/illegal_move": "roll\nface 7\n",
    "pig/after_the_end": _SHORT + "roll\n",
    **{
        f"orchard/flag_{word.lower()}": f"set: frost={word}\nedition: quick\n{_WALK}"
        for word in ("true", "False", "yes", "NO", "on", "off")
    },
    "orchard/several_settings": "players: 3\nset: goal=1\nedition: Quick\nset: favourite=Plum\nset: frost=no\n" + _WALK,
    "orchard/set_in_any_order": _SALE + "sell { Pear, apple, }\n",
    "overflow/fault": "leap\n",
}
BAD_RECORDS = {"unknown_header": "date: Friday\n", "late_header": "roll\nplayers: 2\n", "later_format": "format: 99\n"}

# Records that `play` writes: its arguments, and what is typed.
PLAYED_RECORDS = {
    "spec/played_by_bots": ("--bots racer,farmer --set pass_mark=17 --seed 1", ""),
    "spec/played_by_three": ("--edition family --bots racer,racer,racer --seed 2", ""),
    "pig/played_by_people": ("--set target=10 --ask-chance", _PIG),
    "orchard/left_unfinished": ("--players 3 --set frost=no --set favourite=pear --seed 3", "wave\ndecline\nquit\n"),
}
SAVE_FAILURES = ["orchard", "wrong"]

ODDS = ["odds spec", "odds spec --set pass_mark=16 --set clean_once_per_test=true", "odds cant_stop", "odds orchard"]

# Between them, the commands of a group should show each field with each type that it can have.
_FEW = "--games 20 --jobs 1"
JSON_OUTPUTS = {
    "check": ["check unchecked", "check twice", "check two_only", "check pig --players 9"],
    "verify": [
        "verify orchard --fresh --jobs 1 --players 2 --set goal=3 --set frost=no --set favourite=pear",
        "verify wrong --fresh --jobs 1 --set finish=6 --save-failures failures",
        "verify unchecked --fresh --jobs 1",
    ],
    "mutate": ["mutate race --sample 12 --jobs 1"],
    "diff": [
        "diff race wrong --jobs 1 --moves 500",
        "diff race wrong --jobs 1 --moves 500 --no-verdicts --set finish=3",
        "diff race race --jobs 1 --moves 500 --no-verdicts",
        "diff unchecked race --jobs 1 --moves 500",
        "diff orchard orchard_edited --edition quick --players 2 --jobs 1 --moves 500 --no-verdicts",
    ],
    "replay": [
        "replay records/pig/spaces.txt pig",
        "replay records/pig/illegal_move.txt pig",
        "replay records/overflow/fault.txt overflow",
    ],
    "simulate": [
        f"simulate orchard {_FEW} --bots thrifty,random --set goal=3 --set frost=no --set favourite=pear",
        f"simulate pig {_FEW} --move-limit 1",
    ],
    "sweep": [f"simulate orchard {_FEW} --sweep goal=2..3", f"simulate orchard {_FEW} --sweep frost=true,false"],
    "fault report": [f"simulate orchard {_FEW} --edition quick --set goal=9"],
    "odds": ["odds orchard --set goal=3", "odds cant_stop"],
}
ORCHARD_EDITS = [
    ("retire fruit from crates\n", "discard fruit from crates\n    setting _extra = 1\n"),
    ("setting frost", "setting _spare = 1\nsetting frost"),
]
CSV_OUTPUTS = [f"simulate race {_FEW}", f"simulate race {_FEW} --sweep finish=3..4"]

# Commands whose exit code, and codes of errors, are kept. They run in order, in one folder.
EXITS = [
    "--version",
    "fly",
    "init copy",
    "init copy",
    "check",
    "check pig/pig.rules",
    "check unchecked",
    "check twice",
    "check nowhere",
    "check pig --fly",
    "check pig --format fly",
    "check pig --edition fly",
    "check pig --players 3",
    "check pig --set fly=1",
    "check pig --set target=1,000",
    "verify race --fresh --jobs 1 --seed 1 --budget 0.5 --claim near",
    "verify race --fresh --jobs 1 --format junit",
    "verify wrong --fresh --jobs 1 --format github",
    "verify race --claim fly",
    "verify race --budget 0",
    "verify race --save-failures pig",
    "verify twice",
    "mutate race --jobs 1 --sample 12 --fail-under 100",
    "mutate wrong --jobs 1",
    "diff race wrong --no-verdicts --jobs 1 --moves 100 --format markdown",
    "diff race twice",
    "play pig --record records/pig/no_headers.txt",
    "play orchard --record records/orchard/left_unfinished.txt --seed 3",
    "play pig --record records/pig/illegal_move.txt",
    "play pig --bots fly",
    "replay records/spec/friday.txt",
    "replay records/pig/spaces.txt pig --html game.html",
    "replay records/pig/after_the_end.txt pig",
    "replay records/pig/after_the_end.txt pig --set target=50",
    "replay records/overflow/fault.txt overflow",
    *(f"replay records/bad/{name}.txt pig" for name in BAD_RECORDS),
    "simulate race --games 2 --jobs 1 --bots mcts:5,random --format html",
    "simulate overflow --games 2 --jobs 1",
    "simulate race --sweep finish",
    "odds orchard",
    "odds pig",
    "docs race --jobs 1",
    "docs wrong --report reports/wrong.json",
    "docs climb --report reports/climb.json",
    "docs race --report reports/pig.json",
    "docs race --report race/race.rules",
    "docs race --report reports/race.json --out race/race.rules",
]
