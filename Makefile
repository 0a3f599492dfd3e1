PYTHON ?= python3
VENV ?= .venv
# auto, cpu or cuda: the build of torch that a new environment gets on Linux.
TORCH ?= auto
BIN := $(VENV)/bin
INSTALL := $(PYTHON) scripts/install.py --editable --torch $(TORCH)
LOWEST ?= .venv-lowest
# Tests that need no pretrained model, no corpus and no browser.
QUICK := tests/labels tests/networks tests/adaptation/test_head.py tests/test_cells.py \
	tests/test_intervals.py tests/test_profiles.py tests/client/test_protocol.py \
	tests/service/test_store.py tests/service/test_predictions.py tests/service/test_domains.py
# Tests that lean on the libraries whose oldest versions we allow.
ON_LOWEST := tests/client tests/labels/test_table.py tests/adaptation/test_head.py \
	tests/networks tests/encoders/test_towers.py tests/service/test_store.py tests/service/test_backfill.py
# The tests start many processes, which share the cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile

.PHONY: serve test test-long test-quick test-lowest lint compiled

# make serve ARGS="--port 9000"
serve: $(VENV)/.serve
	$(BIN)/thinslice serve $(ARGS)

test: compiled
	$(PYTEST) -m "not long" --cov $(ARGS)

test-long: compiled
	$(PYTEST) -m long $(ARGS)

test-quick: compiled
	HF_HUB_OFFLINE=1 $(PYTEST) -m "not long" -k "not postgres" $(QUICK) $(ARGS)

# Without this, each process that a test starts would compile the code again.
compiled: $(VENV)/.dev
	$(BIN)/python -m compileall -q models app client harness

# With each dependency at the lowest version that pyproject.toml allows.
test-lowest: $(LOWEST)/.lowest
	$(LOWEST)/bin/python -m pytest $(ON_LOWEST) $(ARGS)

lint: $(VENV)/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_reference.py --check
	npm run --silent lint

node_modules/.installed: package.json
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	@touch $@

$(VENV)/.serve: pyproject.toml constraints.txt
	$(INSTALL) --venv $(VENV)
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt
	$(INSTALL) --venv $(VENV) --extras dev
	@touch $@ $(VENV)/.serve

$(LOWEST)/.lowest: pyproject.toml
	$(INSTALL) --venv $(LOWEST) --extras test --lowest
	@touch $@
