PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test test-hosts lint bench clean

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	@echo "Installing. The first time, llama.cpp compiles for several minutes."
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: $(VENV)/installed
	PATH="$(BIN):$$PATH" sh docs/demo.sh

test: $(VENV)/installed
	$(BIN)/pytest -n auto

# The real agent clients, one at a time. Needs Linux, npm, tmux, unshare and ip; the first run installs 1.8 GB.
test-hosts: $(VENV)/installed
	$(BIN)/pytest tests/clients

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed
	cd tests && $(BIN)/python -m bench.speed && $(BIN)/python -m bench.ranking && $(BIN)/python -m bench.injection
	cd tests && $(BIN)/python -m bench.archive && $(BIN)/python -m bench.conversations --deep 5
	cd tests && $(BIN)/python -m bench.code_index && $(BIN)/python -m bench.code_search
	cd tests && $(BIN)/python -m bench.call_edges
	cd tests && $(BIN)/python -m bench.prime
	cd tests && $(BIN)/python -m bench.poller
	cd tests && $(BIN)/python -m bench.hygiene && $(BIN)/python -m bench.mirror && $(BIN)/python -m bench.exchange

clean:
	rm -rf $(VENV) .cache
