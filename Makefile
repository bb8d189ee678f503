# Each target sets up what it needs in $(VENV). Only Python 3.11 or later is needed beforehand.
PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin

.PHONY: help demo serve test test-quick test-oldest lint api tablebase results bench bench-scale figures

help:
	@echo "make demo         solve small games, one exactly, show move tables, and save strategies and plots"
	@echo "make serve        start the web app (OPTIONS=... for dudo serve's options)"
	@echo "make test         run all the tests"
	@echo "make test-quick   run those that are not marked slow"
	@echo "make test-oldest  solve each kind of game with the oldest Numba that is supported"
	@echo "make lint         run ruff, import-linter and mypy, and lint the page's scripts"
	@echo "make api          write docs/api.md and docs/commands.md from the docstrings and the options"
	@echo "make tablebase    solve and pack the shipped tables, which takes hours (OPTIONS=--help)"
	@echo "make results      write docs/results.md, its pictures and the README's headline from the tablebase"
	@echo "make bench        race OpenSpiel and LiteEFG, and time the commands (CASES=... for some only)"
	@echo "make bench-scale  solve full-size tables and matches (CASES=... for some only)"
	@echo "                  with CASES=--release, either also runs release 38e4f0d, for ratios"
	@echo "make figures      write the stored benchmark results into the README, the manual and RESULTS.md"

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("dudo needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.has-package: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.has-extra-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

demo: $(VENV)/.has-package
	@echo "The first solve compiles the kernels, once."
	$(BIN)/dudo solve --dice 1,1 --target 1e-6 --seconds 60 --out $(OUT)/1v1
	@echo
	$(BIN)/dudo solve --dice 2,1 --target 1e-4 --seconds 60 --out $(OUT)/2v1
	@echo
	$(BIN)/dudo solve --dice 2,1 --rules pacos --target 1e-4 --seconds 60 --out $(OUT)/2v1-pacos
	@echo
	$(BIN)/dudo table --from $(OUT)/2v1
	@echo
	$(BIN)/dudo solve --dice 1,1 --rules openspiel --exact --out $(OUT)/1v1-exact
	@echo
	$(BIN)/dudo table --from $(OUT)/1v1-exact
	@echo
	@echo "Strategy tables:" $(OUT)/1v1/strategy*.csv $(OUT)/2v1/strategy*.csv $(OUT)/2v1-pacos/strategy*.csv
	@echo "Convergence plots:" $(OUT)/1v1/convergence.png $(OUT)/2v1/convergence.png $(OUT)/2v1-pacos/convergence.png

serve: $(VENV)/.has-extra-web
	$(BIN)/dudo serve $(OPTIONS)

# Succeeds if there is a browser for Playwright: the system's Chromium, or else Playwright's own.
FIND_BROWSER := command -v chromium >/dev/null || $(BIN)/python -m playwright install chromium

test: $(VENV)/.has-extra-dev
	@browser=yes; $(FIND_BROWSER) || browser=; \
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal; status=$$?; \
	[ -n "$$browser" ] || echo "The browser tests DID NOT RUN: no chromium on PATH, and Playwright could not fetch one."; \
	exit $$status

test-quick: $(VENV)/.has-extra-dev
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal -m "not slow"

# In an environment of its own. The first run compiles the kernels, and the second loads them.
test-oldest: | $(BIN)/python
	$(BIN)/python -m venv $(VENV)/oldest
	$(VENV)/oldest/bin/python -m pip install --quiet --disable-pip-version-check --no-compile "numba==0.61.0" --editable .
	NUMBA_CACHE_DIR=$(VENV)/oldest/kernels $(VENV)/oldest/bin/python tests/each_kind_of_solve.py
	NUMBA_CACHE_DIR=$(VENV)/oldest/kernels $(VENV)/oldest/bin/python tests/each_kind_of_solve.py

lint: $(VENV)/.has-extra-dev
	$(BIN)/ruff check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/deno lint
	$(BIN)/deno fmt --check

api: $(VENV)/.has-extra-dev
	$(BIN)/python docs/write_reference.py

tablebase: $(VENV)/.has-package
	$(BIN)/python scripts/build_tablebase.py $(OPTIONS)

results: $(VENV)/.has-package
	$(BIN)/python docs/write_results.py

bench: $(VENV)/.has-extra-bench
	@$(FIND_BROWSER) || echo "No Chromium: the explorer page cannot be timed."
	$(BIN)/python -m benchmarks speed $(CASES)

bench-scale: $(VENV)/.has-package
	$(BIN)/python -m benchmarks scale $(CASES)

figures: $(VENV)/.has-package
	$(BIN)/python -m benchmarks speed --redraw
