# make baseline [DATA=folder] [ARGS='--lang ar --track rd']
# make submissions [DATA=folder] [ARGS='--set encoder=NAME']
# make leaderboard [DATA=folder] [ARGS='--rule codwoe']
# make test
# make bench OFFICIAL=path/to/ArReverseDictionary [ARGS=scoring]
# make benchmark-tasks SOURCES=folder
# make benchmark-systems GLOVE=file
# make benchmark-ranker

PYTHON ?= python3
BIN := .venv/bin
STARTER := tasks/starter

# Exported and quoted below, so that the shell takes any folder name as it is.
override DATA := $(or $(value DATA),$(STARTER))
override OFFICIAL := $(value OFFICIAL)
override SOURCES := $(value SOURCES)
override GLOVE := $(value GLOVE)
export DATA OFFICIAL SOURCES GLOVE
TASK := $(if $(subst $(STARTER),,$(DATA)),,$(STARTER)/task.toml)

.PHONY: baseline submissions leaderboard test bench benchmark-tasks benchmark-systems benchmark-ranker
.PRECIOUS: .venv/%.installed

baseline: .venv/baseline.installed $(TASK)
	@$(BIN)/codwoe run transformer --task "$$DATA" --team baseline $(ARGS) || \
	  { echo "To add options: make baseline DATA=... ARGS='OPTIONS'" >&2; exit 1; }
	@echo "  To have the codwoe command in this shell: source $(BIN)/activate" >&2

submissions: .venv/teams.installed $(TASK)
	@$(BIN)/codwoe submissions submissions --task "$$DATA" $(ARGS)

leaderboard: .venv/kit.installed
	@$(BIN)/codwoe leaderboard submissions --gold "$$DATA" $(ARGS)

test: .venv/all.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

bench: .venv/all.installed $(STARTER)/task.toml
	$(BIN)/python -m benchmarks --official "$$OFFICIAL" --task $(STARTER) $(ARGS)

benchmark-tasks: .venv/all.installed
	$(BIN)/python -m benchmarks.tasks "$$SOURCES" tasks

benchmark-systems: .venv/all.installed
	$(BIN)/python -m benchmarks.systems "$$GLOVE"

benchmark-ranker: .venv/all.installed
	$(BIN)/python -m benchmarks.ranker

$(STARTER)/task.toml: | .venv/baseline.installed
	$(BIN)/codwoe data build starter --out $(STARTER)

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.$(if $(filter-out kit,$*),[$*])'
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
