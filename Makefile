TABLE ?= cjrc-fgm
PROFILE ?= demo
ARGS ?=
PYTHON ?= python3
# What pip installs as torch. Add --index-url here to choose a CPU or CUDA build.
TORCH ?= torch==2.13.0

BIN := .venv/bin
# Under the paper profile, TransformerG's tables tag with HanLP.
HANLP := $(if $(and $(filter paper,$(PROFILE)),$(findstring cail2020,$(TABLE))$(filter all,$(TABLE))),-hanlp)
# Standard output is for results.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check >&2

.PHONY: reproduce-table test lint pytest benchmark check-gpu install

reproduce-table: .venv/.installed$(HANLP)
	@$(BIN)/legal-nlp table "$(TABLE)" "profile=$(PROFILE)" $(ARGS)

test: .venv/.installed-dev
	@$(MAKE) --no-print-directory --jobs=2 lint pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

pytest: .venv/.installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

benchmark: .venv/.installed-benchmark
	@$(BIN)/python -m benchmarks $(ARGS)

check-gpu: .venv/.installed-dev
	@$(BIN)/python -m checks.gpu $(ARGS)

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 14) else "legal-nlp needs Python 3.11 to 3.13. Name one: make PYTHON=python3.12")'
	@echo "Installing into .venv. The first time takes a few minutes." >&2
	@$(PYTHON) -m venv .venv
	@$(INSTALL) $(TORCH)
	@$(INSTALL) --constraint constraints.txt --editable .
	@$(INSTALL) --constraint constraints.txt --only-binary :all: office-oxide 2>/dev/null \
		|| echo "office-oxide was not installed, so a .doc file that breaks its specification cannot be read." >&2
	@$(BIN)/python -m compileall -q legal_nlp
	@touch $@

.venv/.installed-%: .venv/.installed
	@$(INSTALL) --constraint constraints.txt --editable '.[$*]'
	@touch $@
