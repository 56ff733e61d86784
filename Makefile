PYTHON ?= python3
PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin
OIDC := tests/support/oidc
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: install run test lint bench lock browser oidc-provider

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < tuple(map(int, "$(PYTHON_VERSION)".split("."))))' 2>/dev/null || { \
		echo "Gatebook needs Python $(PYTHON_VERSION) or later, but $(PYTHON) --version says: $$($(PYTHON) --version 2>&1)"; \
		echo "Install it, then run: make $(MAKECMDGOALS) PYTHON=python$(PYTHON_VERSION)"; exit 1; } >&2
	$(PYTHON) -m venv --clear .venv
	$(PIP) --only-binary :all: --require-hashes -r requirements.lock
	$(PIP) --no-deps --no-build-isolation -e .
	touch $@

run: install
	$(BIN)/gatebook demo

# The tests start many processes, and each would compile the source again where bytecode is turned off.
test: install browser oidc-provider
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m tests.benchmarks $(PARTS)

# Needs uv. LOCK_OPTIONS=--upgrade takes the latest releases; raise the lower bounds to match.
lock:
	uv pip compile --quiet --universal --generate-hashes --no-header --python-version $(PYTHON_VERSION) $(LOCK_OPTIONS) --extra dev \
		pyproject.toml -o requirements.lock

# A Chromium on PATH, else Playwright's own, else Debian's where that cannot be downloaded.
browser: install
	@command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null \
		|| command -v chromium-browser >/dev/null \
		|| $(BIN)/playwright install --with-deps --only-shell chromium \
		|| (apt-get update -qq && apt-get install -y -qq chromium-headless-shell)

# Without Node.js 26 the sign-on tests skip.
oidc-provider:
	@test -d $(OIDC)/node_modules || ! command -v npm >/dev/null \
		|| (cd $(OIDC) && npm ci --ignore-scripts --no-audit --no-fund)
