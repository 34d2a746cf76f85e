# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
# The tests start the command hundreds of times, and each start would compile all of it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: verify rulings wheel lowest docs test test-slow agreement lint lint-js bench

verify: .venv/.installed
	$(BIN)/fuzznet verify spec

# The other side of each ruling that a setting switches, in the editions that it touches. PLAYERS picks one player count.
RULING = $(BIN)/fuzznet verify spec $(if $(PLAYERS),--players $(PLAYERS))
rulings: .venv/.installed
	$(RULING) --set clean_once_per_test=true
	$(RULING) --set impossible_for=any_player
	$(RULING) --set train_on_blocked_path=false --edition standard

# Builds the wheel, and runs the main job from it outside the checkout.
wheel: .venv/.installed
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .
	bin="$$PWD/$(BIN)" && wheels="$$PWD/dist" && scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && cd "$$scratch" \
	&& "$$bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --no-index --find-links "$$wheels" --target . fuzznet \
	&& "$$bin/python" -m fuzznet_rules init rules \
	&& "$$bin/python" -m fuzznet_rules verify rules --edition family --players 2

# Runs the main job with the lowest version of each dependency that pyproject.toml allows, in a venv of its own.
LOWEST := build/lowest
lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python .ci/lowest.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint $(LOWEST)/constraints.txt .
	$(LOWEST)/bin/python .ci/main_job.py

docs: .venv/.installed-print
	$(BIN)/fuzznet docs spec --manual mkdocs.yml --out site

test: .venv/.installed
	$(BIN)/python -m pytest -n auto -m "not slow"

test-slow: .venv/.installed
	$(BIN)/python -m pytest -n auto -m slow

# The tests on generated games, on many more of them, and FuzzNet's proofs on a second solver. Each SEED gives other games.
SCALE ?= 20
SEED ?= 1
agreement: .venv/.installed-browser,second-solver
	FUZZNET_AGREEMENT_SCALE=$(SCALE) FUZZNET_AGREEMENT_SEED=$(SEED) $(BIN)/python -m pytest -s tests/agreement tests/rulebook/test_web_engine.py

lint: .venv/.installed-lint lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/fuzznet fmt --check spec docs/examples/* fuzznet_rules/starters/*/*.rules benchmarks

# The browser scripts. It needs Node.js, with npm.
ESLINT := build/eslint
lint-js: $(ESLINT)/.installed
	$(ESLINT)/node_modules/.bin/eslint --config .ci/eslint.config.mjs --max-warnings 0 fuzznet_rules/web

$(ESLINT)/.installed: Makefile
	@command -v npm >/dev/null || { echo "make lint-js needs Node.js, with npm" >&2; exit 1; }
	npm install --prefix $(ESLINT) --no-save --no-package-lock --ignore-scripts --no-audit --no-fund eslint@9 @eslint/js@9 globals@17
	@touch $@

# Every benchmark runs, even after one has missed a target. GAMES names more rule files or folders to compile, play and verify.
bench: .venv/.installed-browser,openspiel
	@missed=0; for benchmark in playouts.py "compiling.py $(GAMES)" "verification.py $(GAMES)" bots.py thinking.py tables.py tapping.py serving.py; do \
		echo; $(BIN)/python benchmarks/$$benchmark || missed=1; done; exit $$missed

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "fuzznet needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[test]'
	@touch $@

# Optional extras of pyproject.toml, such as .venv/.installed-lint or .venv/.installed-lint,print.
COMMA := ,
.venv/.installed-%: .venv/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ $(addprefix .venv/.installed-,$(subst $(COMMA), ,$*))
