PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# pip compiles nothing here, so each process would compile spaCy and torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test benchmark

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
	@# Each process loads the models for itself, so more than four only cost memory.
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

benchmark: setup
	$(BIN)/python benchmarks/alignment.py
	$(BIN)/python benchmarks/overhead.py
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/startup.py
	$(BIN)/python benchmarks/pcfg.py
	$(BIN)/python benchmarks/page.py

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	@touch $@

$(VENV)/installed-for-tests: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[test]'
	@touch $@
