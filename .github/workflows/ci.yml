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
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: spec/.fuzznet
          key: fuzznet-${{ hashFiles('spec/*.rules') }}
          restore-keys: fuzznet-
      - run: python -m pip install .
      - run: fuzznet verify spec --format github --save-failures failing-games
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: failing-games
          path: failing-games
          if-no-files-found: ignore

  toolkit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  # .ci/run has time for one player count of these.
  rulings:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make rulings

  # Most designers use these. Neither make nor bash is relied on, and each step is one command so that none fails unseen.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install ".[test]"
      - run: python .ci/main_job.py
      - run: fuzznet verify spec --edition family --players 2
      - run: python -m pytest -n auto -m "not slow"
        env:
          PYTHONUTF8: "1" # For the tests' own files. The steps above use the system's encoding.
