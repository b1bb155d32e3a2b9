# Needs Python 3.11+, Node 20+, git and make. Everything else is installed into .venv and node_modules.

PYTHON ?= $(shell for name in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet
CLIENT := vscode-client
NPM := npm --prefix $(CLIENT) --loglevel error
NODE_MODULES := $(CLIENT)/node_modules/.package-lock.json
VSIX := planbound.vsix
EXAMPLE := examples/fix-parser.plan

# Folders are listed too, so that deleting a file rebuilds.
sources = $(shell find $(1) -name __pycache__ -prune -o -print)
SERVER_SOURCES := pyproject.toml $(call sources,server grammar)
CLIENT_SOURCES := $(call sources,$(addprefix $(CLIENT)/,src config icons walkthrough build.mjs launch.py README.md .vscodeignore))

.PHONY: run vsix test test-oracle lint test-editor test-agents test-sdks test-ci-tools test-python screenshots bench clean
.DELETE_ON_ERROR:

run: .venv/.installed $(VSIX)
	$(BIN)/planbound lint examples
	$(BIN)/planbound trace $(EXAMPLE)
	@echo
	@if command -v code >/dev/null && code --install-extension $(VSIX) --force && code examples $(EXAMPLE); then \
		echo "The extension is installed, and $(EXAMPLE) is opening in VS Code."; \
	else \
		echo "Built $(VSIX), but could not install it with VS Code's 'code' command."; \
		echo "In VS Code, run 'Extensions: Install from VSIX...', choose that file, and open $(EXAMPLE)."; \
	fi
	@echo "The command line is $(BIN)/planbound. For other editors, see docs/editors.md."

vsix: $(VSIX)

test: lint
	$(NPM) test
	$(BIN)/python -m pytest --numprocesses auto

lint: .venv/.installed-dev $(NODE_MODULES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

# Needs Linux, bubblewrap and strace. For more generated lines: make test-oracle ORACLE_LINES=5000 ORACLE_SEED=2
test-oracle: .venv/.installed-dev
	$(BIN)/python -m pytest tests/oracle --numprocesses auto

# These two need code-server, chromium and nvim on PATH. `.ci/run` shows how to get them.
test-editor: .venv/.installed-dev .venv/.installed-editor-tests $(VSIX)
	$(BIN)/python -m pytest tests/editor

screenshots: .venv/.installed-dev .venv/.installed-editor-tests $(VSIX)
	$(BIN)/python -m tests.editor.screenshots docs/images

# Needs Linux, with unshare, ip and tmux. It installs pinned clients from npm; AGENT_VERSIONS=newest takes the latest.
test-agents: .venv/.installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 tests/agents

# `make test` skips these where the packages are not installed.
test-sdks: .venv/.installed-dev .venv/.installed-sdk-tests
	$(BIN)/python -m pytest tests/runs/test_sdk_objects.py tests/guard/test_sdk_examples.py

# Needs actionlint on PATH. It takes SARIF's schema from npm.
test-ci-tools: .venv/.installed-dev .venv/.installed-ci-tool-tests
	$(BIN)/python -m pytest tests/ci_tools

# The Python tests on another interpreter: make test-python PYTHON=/usr/bin/python3
test-python:
	$(PYTHON) -m venv --clear build/other-python
	build/other-python/bin/python -m pip --disable-pip-version-check --quiet install --editable ".[dev]"
	build/other-python/bin/python -m pytest --numprocesses auto

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks

clean:
	rm -rf build $(CLIENT)/dist $(VSIX)

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Planbound needs Python 3.11 or newer. Name yours with: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(PIP) install --editable .
	@touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(PIP) install --editable ".[$*]"
	@touch $@

$(NODE_MODULES): $(CLIENT)/package.json $(CLIENT)/package-lock.json
	@node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || { echo "Building the extension needs Node 20 or newer." >&2; exit 1; }
	$(NPM) ci --ignore-scripts
	@touch $@

# Only wheels that run on any machine and any Python from 3.11 on, in the versions that .venv has.
# The files removed at the end name this machine's paths.
build/server.done: $(SERVER_SOURCES) | .venv/.installed
	rm -rf build/wheel $(CLIENT)/dist/server
	$(PIP) wheel --no-deps --wheel-dir build/wheel .
	$(BIN)/python -m pip freeze --exclude-editable > build/constraints.txt
	$(PIP) install --target $(CLIENT)/dist/server --constraint build/constraints.txt --no-compile \
		--only-binary :all: --platform any --implementation py --abi none --python-version 3.11 build/wheel/*.whl
	rm -rf $(CLIENT)/dist/server/bin $(CLIENT)/dist/server/*.dist-info/direct_url.json
	@touch $@

$(VSIX): build/server.done $(CLIENT_SOURCES) $(NODE_MODULES)
	$(NPM) run --silent build
	$(NPM) run --silent package -- --out ../$@ > build/package.log || { cat build/package.log; exit 1; }
