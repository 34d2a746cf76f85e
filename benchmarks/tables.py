"""How much longer `fuzznet check` takes on a large table than on a small one, and how soon it refuses a huge workbook.

Each run is the whole command, in CPU seconds, with at most 1 GB of memory. It exits with 1 if a target is missed.
"""

import csv
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl

MORE_SECONDS, REFUSAL_SECONDS = 1, 2
RULES = """language 1
game "Many"
players 2
kind Good: wool, ore
kind Card from "{}" with price: 0 to 9, needs: pile of Good, rare: flag, effect: text
turn:
    choose buy(card in Card) where card.price < 3 and not card.rare and count(card.needs) < 4
"""


def write_table(path: Path, cards: int) -> None:
    rows = [["Name", "Price", "Needs", "Rare", "Effect"]]
    rows += (
        [f"Card's {at}+", f"${at % 10}", f"{at % 4} wool, ore", "x" * (at % 2), f"Gain {at}."] for at in range(cards)
    )
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(path)


def checked(table: Path, code: int) -> float:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    (rules := table.with_suffix(".rules")).write_text(RULES.format(table.name), encoding="utf-8")
    before, command = spent(), [sys.executable, "-m", "fuzznet_rules", "check", str(rules)]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit, check=False)
    assert run.returncode == code and (not code or "too-large" in run.stderr), run.stderr
    return spent() - before


def main() -> int:
    misses = 0
    with tempfile.TemporaryDirectory() as folder:
        for form in ("csv", "xlsx"):
            seconds = []
            for cards in (50, 5_000):
                write_table(table := Path(folder, f"cards.{form}"), cards)
                seconds.append(min(checked(table, 0) for _ in range(3)))
            print(f"{form}: 50 rows in {seconds[0]:.2f} s, and 5,000 in {seconds[1]:.2f} s")
            misses += seconds[1] - seconds[0] > MORE_SECONDS
        with ZipFile(table, "a", ZIP_DEFLATED) as archive, archive.open("xl/padding.xml", "w") as part:
            for _ in range(1_000):
                part.write(b" " * 1_000_000)
        write_table(long := Path(folder, "long.xlsx"), 100_000)
        for what, path in (("unpacks to 1 GB", table), ("has 100,000 rows", long)):
            print(f"a workbook that {what} is refused in {(spent := checked(path, 2)):.2f} s")
            misses += spent > REFUSAL_SECONDS
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
