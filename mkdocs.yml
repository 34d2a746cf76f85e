# `make docs` builds these pages behind the rulebook, which it generates from spec/. `mkdocs serve` previews them alone.
site_name: fuzznet
site_dir: build/manual
theme:
  name: material
  font: false
validation:
  anchors: warn
nav:
  - Manual:
      - A designer's guide: guide.md
      - Tutorial: tutorial.md
      - Seeing edits, and playing with friends: serving.md
      - The rule language: language.md
      - Cards and secrets: cards.md
      - Cards from a spreadsheet: tables.md
      - Boards: boards.md
      - Cards, boards and art: looks.md
      - Example games: examples.md
      - Verifying: verifying.md
      - Verifying on GitHub: ci.md
      - Errors, files and limits: errors.md
      - Editors: editor.md
      - Commands and the Python API: commands.md
      - Playing at the terminal: playing.md
      - Comparing versions: comparing.md
      - Playtesting: playtesting.md
      - Exact odds: odds.md
      - OpenSpiel: openspiel.md
      - Engines and performance: performance.md
      - Publishing the rulebook: rulebook.md
      - Printing cards and pieces: printing.md
      - Architecture: architecture.md
      - Inside the verifier: verifier-internals.md
