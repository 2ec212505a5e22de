PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test test-hosts lint bench clean

$(VENV)/installed: pyproject.toml
	$(PYTHON) install.py --venv $(VENV)
	touch $@

demo: $(VENV)/installed
	PATH="$(BIN):$$PATH" sh docs/demo.sh

test: $(VENV)/installed
	$(BIN)/pytest -n auto --dist worksteal

# The real agent clients, one at a time. Needs Linux, npm, tmux, unshare and ip; the first run installs 2.4 GB.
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
