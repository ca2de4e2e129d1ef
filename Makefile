# Every target does its own set-up. `make hello` needs only Python 3.11+ and make.

PYTHON ?= python3
JOBS ?= auto
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n $(JOBS) --dist loadgroup $(ARGS)
OFFLINE := $(BIN)/python -m tests.rig.offline

.PHONY: hello test quick test-windows lint format bench soak programs clean

# An empty environment and home, so that no agent of yours is looked at.
HELLO := $(CURDIR)/.cache/hello
hello: AXIOWL = env -i HOME="$(HELLO)" AXIOWL_HOME="$(HELLO)/state" LANG=C.UTF-8 TERM="$$TERM" $(BIN)/axiowl
hello: .venv/.product
	@rm -rf "$(HELLO)" && mkdir -p "$(HELLO)"
	@set -e; trap '$(AXIOWL) worker stop >/dev/null' EXIT; \
	echo '$$ axiowl send --to operator --from operator --body "Hello from AxiOwl"'; \
	$(AXIOWL) send --to operator --from operator --body "Hello from AxiOwl" >"$(HELLO)/receipt"; \
	cat "$(HELLO)/receipt"; \
	id=$$(awk '/^Message ID/ { print $$NF }' "$(HELLO)/receipt"); \
	$(AXIOWL) wait $$id --timeout 60 >/dev/null; \
	printf '\n$$ axiowl inbox\n'; $(AXIOWL) inbox; \
	printf '\n$$ axiowl status %s\n' $$id; $(AXIOWL) status $$id

# Exit status 5 means that ARGS selected none of the tests that need a package index.
test: programs
	$(OFFLINE) $(PYTEST) -m "not network"
	$(PYTEST) -m network || [ $$? = 5 ]
	$(MAKE) test-windows ARGS=

quick: .venv/.dev
	$(OFFLINE) $(PYTEST) -m "not network and not harness"

test-windows: .venv/.dev
	$(BIN)/python -m tests.windows $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	for platform in linux win32 darwin; do $(BIN)/mypy --strict --platform $$platform || exit; done
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/.dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

programs: .venv/.dev
	$(BIN)/python -m tests.rig.install

clean:
	rm -rf .venv .cache build dist *.egg-info

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("AxiOwl needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.product
