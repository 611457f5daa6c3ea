# make baseline [DATA=folder] [ARGS='--lang ar --track rd']
# make baseline [DATA=folder] ARGS='--track defmod'
# make submissions [DATA=folder] [ARGS='--set encoder=NAME']
# make leaderboard [DATA=folder] [ARGS='--rule codwoe']
# make demo [ARGS='--port 8001']
# make test
# make gpu [BIN=folder of a Python that has the extras]
# make bench OFFICIAL=path/to/ArReverseDictionary [ARGS=scoring]
# make benchmark-tasks SOURCES=folder
# make benchmark-systems GLOVE=file
# make benchmark-ranker
# make benchmark-words SOURCES=folder GLOVE=file
# make benchmark-lookup SOURCES=folder
# make benchmark-definitions GLOVE=file [OFFICIAL=path/to/codwoe] [ARGS=systems]

PYTHON ?= python3
BIN := .venv/bin
DEFMOD := $(findstring track defmod,$(strip $(subst =, ,$(ARGS))))
STARTER := tasks/starter$(if $(DEFMOD),-defmod)
DEMO := indexes/arramooz

# Exported and quoted below, so that the shell takes any folder name as it is.
override DATA := $(or $(value DATA),$(STARTER))
override OFFICIAL := $(value OFFICIAL)
override SOURCES := $(value SOURCES)
override GLOVE := $(value GLOVE)
export DATA OFFICIAL SOURCES GLOVE
TASK := $(if $(subst $(STARTER),,$(DATA)),,$(STARTER)/task.toml)

.PHONY: baseline submissions leaderboard demo test gpu bench
.PHONY: benchmark-tasks benchmark-systems benchmark-ranker benchmark-words benchmark-lookup
.PHONY: benchmark-definitions
.PRECIOUS: .venv/%.installed

baseline: .venv/baseline.installed $(TASK)
	@$(BIN)/codwoe run $(if $(DEFMOD),defmod-)transformer --task "$$DATA" $(if $(findstring --team,$(ARGS)),,--team baseline) $(ARGS) || \
	  { echo "To add options: make baseline DATA=... ARGS='OPTIONS'" >&2; exit 1; }
	@echo "  To have the codwoe command in this shell: source $(BIN)/activate" >&2

submissions: .venv/teams.installed $(TASK)
	@$(BIN)/codwoe submissions submissions --task "$$DATA" $(ARGS)

leaderboard: .venv/kit.installed
	@$(BIN)/codwoe leaderboard submissions --gold "$$DATA" $(ARGS)

demo: .venv/lookup.installed $(DEMO)/index.json
	@$(BIN)/codwoe serve --index $(DEMO) --open $(ARGS)

test: .venv/all.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# With BIN given it installs nothing, for a machine with no network.
gpu: $(if $(filter file,$(origin BIN)),.venv/all.installed)
	$(BIN)/python -m pytest tests/test_gpu.py tests/test_training.py -k 'gpu or cuda or mps'
	$(BIN)/python -m benchmarks.gpu $(ARGS)

bench: .venv/all.installed $(STARTER)/task.toml
	$(BIN)/python -m benchmarks --official "$$OFFICIAL" --task $(STARTER) $(ARGS)

benchmark-tasks: .venv/all.installed
	$(BIN)/python -m benchmarks.tasks "$$SOURCES" tasks

benchmark-systems: .venv/all.installed
	$(BIN)/python -m benchmarks.systems "$$GLOVE"

benchmark-ranker: .venv/all.installed
	$(BIN)/python -m benchmarks.ranker

benchmark-words: .venv/all.installed
	$(BIN)/python -m benchmarks.words "$$SOURCES" "$$GLOVE" $(ARGS)

benchmark-lookup: .venv/all.installed
	$(BIN)/python -m benchmarks.lookup "$$SOURCES"

benchmark-definitions: .venv/all.installed
	$(BIN)/python -m benchmarks.definitions --glove "$$GLOVE" --official "$$OFFICIAL" $(ARGS)

$(STARTER)/task.toml: | .venv/baseline.installed
	$(BIN)/codwoe data build starter $(if $(DEFMOD),--track defmod )--out $(STARTER)

$(DEMO)/index.json: | .venv/lookup.installed
	$(BIN)/codwoe index --dictionary arramooz --lang ar --out $(DEMO)

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.$(if $(filter-out kit,$*),[$*])'
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
