# Each target sets up what it needs. They take Python 3.11 or later, and no root.
PYTHON ?= python3
TASK ?= counter_4bit
BIN := .venv/bin
TRAINERS := .venv-trainers
RECORDED := traces/down_counter/20261226T105603Z-local_smollm3_3b-full-926cbacf2aa1.jsonl

.PHONY: run test test-all test-cores test-trainers lint setup schema pins

# The local model is likelier to be right in a fresh design than in a second repair.
run: setup
	$(BIN)/tecpatl run $(TASK) --max-attempts 2 --max-runs 5 --exit-zero --meanwhile $(RECORDED) $(ARGS)

# .ci/run has a stage for each marker that is left out here, but for cpu_full.
OUTSIDE := browser or cpu or cpu_full or local_model or packaging or timing or trainers or workflows
PYTEST := $(BIN)/pytest -n auto --dist worksteal

test: .venv/.dev
	$(PYTEST) -m "not (exhaustive or thorough or $(OUTSIDE))" $(ARGS)

test-all: .venv/.dev
	$(PYTEST) -m "not ($(OUTSIDE))" $(ARGS)

test-cores: .venv/.dev
	$(PYTEST) -m "cpu or cpu_full" $(ARGS)

# The trainers hold some of our dependencies to old releases, so the tests of those run again.
test-trainers: $(TRAINERS)/.ready
	$(TRAINERS)/bin/pytest -m trainers harness/tests/adapters $(ARGS)
	$(TRAINERS)/bin/pytest harness/tests/server harness/tests/models/test_local.py \
		-k "test_serve or interrupted_download or refused_download or fetched_once"

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/.runtime

schema: setup
	$(BIN)/python -m tecpatl.dataset.schema > docs/trace.schema.json
	$(BIN)/python -m tecpatl.cpu.evaluation > docs/core-result.schema.json
	$(BIN)/python -m tecpatl.tournament.log > docs/core-log.schema.json

# Needs uv. Versions that are already pinned stay, unless ARGS=--upgrade.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(COMPILE) pyproject.toml -o requirements.txt $(ARGS)
	$(COMPILE) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt $(ARGS)
	$(COMPILE:--universal=) pyproject.toml --group trainers -o requirements-trainers.txt $(ARGS)

.venv/.runtime: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tecpatl needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@echo "Installing the Python packages into .venv, once."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	@touch $@

.venv/.dev: .venv/.runtime requirements-dev.txt
	@$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

# pip picks the build of torch that the machine is set up for, and uv is quicker for the rest.
$(TRAINERS)/.ready: requirements-trainers.txt pyproject.toml
	@test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	@$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile --no-deps -c $< torch uv
	@$(@D)/bin/uv pip install --quiet --python $(@D) -c $< --group trainers -e .
	@touch $@
