PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Each process loads the models for itself, so more than four only cost memory.
# They fill the cores already, so torch's threads would only wait for each other.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal
# pip compiles nothing here, so each process would compile spaCy and torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test test-all benchmark

setup: $(VENV)/installed
	@$(BIN)/python scripts/get_models.py en_core_web_md

demo: setup
	$(BIN)/python -m spacy project run demo
	@# Once more, as packaging has pushed it off the screen.
	@$(BIN)/python -m spacy project run demo-label

test: setup $(VENV)/installed-for-tests
	@$(BIN)/python scripts/get_models.py en_core_web_sm de_core_news_sm
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(PYTEST) -m "not slow"

test-all: test
	$(PYTEST) -m slow

benchmark: setup
	$(BIN)/python benchmarks/alignment.py
	$(BIN)/python benchmarks/overhead.py
	$(BIN)/python benchmarks/cleaning.py
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/own_frames.py
	$(BIN)/python benchmarks/startup.py
	$(BIN)/python benchmarks/pcfg.py
	$(BIN)/python benchmarks/page.py
	$(BIN)/python benchmarks/annotate.py

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	@touch $@

$(VENV)/installed-for-tests: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[test]'
	@touch $@
