PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-agents check migration

run: .venv/.runtime
	$(BIN)/okl serve $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses=auto --dist=worksteal $(ARGS)

# make test-agents AGENTS=FOLDER, where npm has installed the real agents: see docs/architecture.md
test-agents: .venv/.dev
	tests/agents_live/isolate "$(or $(AGENTS),$(error Set AGENTS to the folder in which npm installed the agents))" \
		$(abspath $(BIN))/python -m pytest tests/agents_live $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m okl.wiring.new_migration --check

# make migration NAME="Add a column for ..."
migration: .venv/.dev
	$(BIN)/python -m okl.wiring.new_migration "$(NAME)"
	$(BIN)/ruff format okl/platform/store/migrations

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.runtime
