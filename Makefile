PYTHON ?= python3
VENV ?= .venv
# auto, cpu or cuda: the build of torch that a new environment gets on Linux.
TORCH ?= auto
BIN := $(VENV)/bin
INSTALL := $(PYTHON) scripts/install.py --editable --torch $(TORCH)
LOWEST ?= .venv-lowest
QUICK := tests/client tests/labels/test_table.py tests/adaptation/test_head.py \
	tests/networks tests/encoders/test_towers.py tests/service/test_store.py tests/service/test_backfill.py

.PHONY: serve test test-long test-lowest lint

# make serve ARGS="--port 9000"
serve: $(VENV)/.serve
	$(BIN)/thinslice serve $(ARGS)

# The tests start many processes. Those share the cores, and should not each compile the code.
test: MARKS := not long
test-long: MARKS := long
test test-long: $(VENV)/.dev
	$(BIN)/python -m compileall -q models app client harness
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile -m "$(MARKS)" $(ARGS)

# The quick tests, with each dependency at the lowest version that pyproject.toml allows.
test-lowest: $(LOWEST)/.lowest
	$(LOWEST)/bin/python -m pytest $(QUICK) $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_reference.py --check

$(VENV)/.serve: pyproject.toml constraints.txt
	$(INSTALL) --venv $(VENV)
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt
	$(INSTALL) --venv $(VENV) --extras dev
	@touch $@ $(VENV)/.serve

$(LOWEST)/.lowest: pyproject.toml
	$(INSTALL) --venv $(LOWEST) --extras test --lowest
	@touch $@
