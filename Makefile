PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/pip install
TRANSLATIONS := locale/zh_Hans/LC_MESSAGES/django.mo

.PHONY: install run test lint

run: install  ## Serve the demo
	$(BIN)/humdial demo $(ARGS)

install: $(VENV)/.runtime $(TRANSLATIONS)  ## Put the command humdial into the virtual environment

test: $(VENV)/.development  ## Run the tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: $(VENV)/.development  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing the dependencies, which takes a few minutes.'
	$(INSTALL) --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.development: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/.runtime

# Installing runs the build hook that compiles the catalogues. The folder's time shows that one was removed.
$(TRANSLATIONS): locale/zh_Hans $(wildcard locale/zh_Hans/*.po) | $(VENV)/.runtime
	$(INSTALL) --quiet --no-deps --editable .
