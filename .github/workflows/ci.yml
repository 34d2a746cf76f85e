name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Marks what fails on the rule file's own line, and keeps the failing games.
  rules:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: spec/.fuzznet
          key: fuzznet-${{ hashFiles('spec/*.rules') }}
          restore-keys: fuzznet-
      - run: python -m pip install .
      - run: fuzznet verify spec --format github --save-failures failing-games
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: failing-games
          path: failing-games
          if-no-files-found: ignore

  toolkit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run
