PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt
SLOW := e2e or browser or cluster or installs or soak or live

.PHONY: install demo ui workbench docs test test-e2e test-browser test-cluster test-installs test-soak test-live-model lint lint-workflow constraints

install: $(VENV)/.with-dev

$(VENV)/.with-assay: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt uv
	$(INSTALL) -e .
	touch $@

$(VENV)/.with-dev: $(VENV)/.with-assay
	$(INSTALL) -e ".[dev]"
	touch $@

demo: $(VENV)/.with-assay
	$(BIN)/assay demo

ui: $(VENV)/.with-assay
	$(BIN)/assay ui

workbench: $(VENV)/.with-assay
	$(BIN)/assay workbench --open

docs: install
	$(BIN)/python docs/make_reference.py

test: install
	$(BIN)/pytest -n 2 --dist loadfile -m "not ($(SLOW))"

test-e2e: install
	$(BIN)/pytest -n 2 --dist loadfile -m e2e

# Installs Debian's Chromium where there is none. Playwright drives that one, and downloads no browser.
test-browser: install
	command -v chromium >/dev/null || (apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium)
	$(BIN)/pytest -n 2 --dist loadfile -m browser

# Installs Debian's PostgreSQL and conda-forge's SeaweedFS where they are absent. The tests start both.
test-cluster: install
	ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || (apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql)
	test -x .tools/seaweedfs/bin/weed || micromamba create -q -y -p $(CURDIR)/.tools/seaweedfs -c conda-forge seaweedfs
	PATH="$(CURDIR)/.tools/seaweedfs/bin:$$PATH" $(BIN)/pytest -m cluster

# Downloads conda-forge's llama.cpp and a small model. The converter gets an environment of its own.
LIVE ?= $(CURDIR)/.tools/llama
test-live-model: install
	test -x $(LIVE)/bin/llama-server || micromamba create -q -y -p $(LIVE) -c conda-forge "llama.cpp=*=cpu*"
	test -f $(LIVE)/model.gguf || HF_HUB_DISABLE_TELEMETRY=1 $(BIN)/uv run --quiet --isolated --no-project \
		--with gguf,huggingface_hub,ml_dtypes,safetensors python tests/live/to_gguf.py $(LIVE)/model.gguf
	ASSAY_TEST_LLAMA=$(LIVE) $(BIN)/pytest -s -m live tests/live

# The lowest permitted libraries, and each of PYTHONS from conda-forge.
PYTHONS ?= 3.12 3.13 3.14
test-installs: install
	ASSAY_TEST_PYTHONS="$(PYTHONS)" $(BIN)/pytest -m installs

KILLS ?= 30
test-soak: install
	ASSAY_TEST_KILLS=$(KILLS) $(BIN)/pytest -s -m soak

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# actionlint is not a Python package; conda-forge has it, and brings shellcheck for the workflow's scripts.
lint-workflow:
	test -x .tools/actionlint/bin/actionlint || micromamba create --quiet --yes -p $(CURDIR)/.tools/actionlint -c conda-forge actionlint shellcheck
	PATH="$(CURDIR)/.tools/actionlint/bin:$$PATH" actionlint validation_assets/api/gate/starters/workflow.yml

constraints: install
	echo uv | $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev --output-file constraints.txt pyproject.toml - >/dev/null
