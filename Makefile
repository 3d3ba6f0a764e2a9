PYTHON ?= python3
VENV ?= .venv
export PYTHON VENV

# Variables reach the scripts through the environment, so spaces and quotes in them stay text.
export PLATFORM TARGET
OPTIONS = $${PLATFORM:+"$$PLATFORM"} $${TARGET:+--target "$$TARGET"} $(if $(call on,$(DRY_RUN)),--dry-run) $(FLAGS)
on = $(filter-out 0 no false off,$(1))

.PHONY: help install uninstall doctor demo recording test test-hosts lint bench dist guide

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

install: lib/vendor ## Install for PLATFORM=host[,host], or the hosts found; TARGET=dir, AGENTS=1, DRY_RUN=1
	@$(PYTHON) bin/install-platform $(OPTIONS) $(if $(AGENTS),$(if $(call on,$(AGENTS)),--agents,--no-agents))

uninstall: ## Undo an install; takes PLATFORM, TARGET and DRY_RUN
	@$(PYTHON) bin/uninstall-platform $(OPTIONS)

doctor: lib/vendor ## Check the install and fire each hook
	@$(PYTHON) bin/doctor

demo: lib/vendor ## Play a short discussion, and the coding after it, in a temporary folder
	@scripts/demo

recording: lib/vendor ## Record the demo for the README, as docs/demo.svg
	@$(PYTHON) scripts/record-demo

test: lint $(VENV)/bats ## Run ruff, mypy, shellcheck, pytest and bats
	$(VENV)/bin/pytest -n auto

test-hosts: lib/vendor $(VENV)/ready ## Run the real hosts against a scripted model (Linux)
	@scripts/test-hosts

lint: lib/vendor $(VENV)/ready ## Run ruff, mypy and shellcheck
	scripts/lint

bench: lib/vendor $(VENV)/ready ## Print every budget beside its measured figure
	@$(VENV)/bin/python scripts/bench/run.py $(ONLY)

dist: lib/vendor $(VENV)/ready ## Build the wheel and the Claude Code plugin in dist/
	@$(VENV)/bin/python scripts/build-dist

guide: lib/vendor ## Build the HTML guide from docs/
	@$(PYTHON) scripts/build-guide

lib/vendor: requirements.txt
	@scripts/vendor

$(VENV)/ready: requirements.txt tests/requirements.txt
	@scripts/make-venv

$(VENV)/bats: | $(VENV)/ready
	@command -v bats >/dev/null || npm install --silent --no-audit --no-fund --prefix "$@" bats@1 || \
		{ echo "The tests need bats; install it (Debian: bats), or Node.js so that npm can fetch it" >&2; rm -rf "$@"; exit 1; }
