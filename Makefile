PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test test-hosts lint bench clean

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	@echo "Installing. The first time, llama.cpp compiles for several minutes."
	CMAKE_ARGS="$$CMAKE_ARGS -DCMAKE_PROJECT_llama.cpp_INCLUDE=$(CURDIR)/llama.cmake" \
		$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: $(VENV)/installed
	PATH="$(BIN):$$PATH" sh docs/demo.sh

test: $(VENV)/installed
	$(BIN)/pytest -n auto --dist worksteal

# The real agent clients, one at a time. Needs Linux, npm, tmux, unshare and ip; the first run installs 1.8 GB.
test-hosts: $(VENV)/installed
	$(BIN)/pytest tests/clients

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Every table, or some: make bench ONLY="gate peers". Peers are left out until they are installed.
bench: $(VENV)/installed
	cd tests && $(BIN)/python -m bench $(ONLY)

clean:
	rm -rf $(VENV) .cache
