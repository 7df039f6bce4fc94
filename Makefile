PYTHON ?= python3
CORES ?= 2
BIN := .venv/bin
INSTALLED := .venv/installed
# A file's tests share a process, so that its fixtures are built once. Each process gets one thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n $(CORES) --dist loadfile

.PHONY: install install-openprompt install-peers demo test test-full lint reference gpu-kit gpu-check paper-rows

# Without an NVIDIA driver it takes torch's CPU build. `CEIL_TORCH=cuda` or `cpu` overrides that.
install: $(INSTALLED)

$(INSTALLED): envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python envs/install.py
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# For `classify.backend: openprompt`.
install-openprompt: install
	$(BIN)/python -m pip install --quiet --no-deps --requirement envs/openprompt.txt

# For the speed benchmarks.
install-peers: install
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --requirement envs/peers.txt

demo: install
	$(BIN)/ceil run --cores $(CORES) --quiet rules host --configfile config/presets/demo.yaml
	@$(BIN)/python -c "import pandas; \
	table = pandas.read_csv('results/demo/table3.csv'); \
	print(table[['method', 'average_acc', 'average_nmi']].to_string(index=False))"

test: install
	$(PYTEST) -m "not slow"

test-full: install
	$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow/Snakefile workflow/rules
	$(BIN)/snakemake --lint

# A folder for a machine with no network. `KIT=--half` rounds the encoder's weights to float16,
# and `KIT=--paper` packs all that `paper-rows` needs.
gpu-kit: install
	$(BIN)/python benchmarks/gpu.py kit dist/gpu-kit $(KIT)

# These two install nothing, and take the machine's own Python where there is no .venv.
AT_HAND = $(or $(wildcard $(BIN)/python),$(PYTHON))
gpu-check:
	$(AT_HAND) benchmarks/gpu.py check

# The runs that results/reference/paper/scores.csv lacks. `GRID` has further options of grid.py.
paper-rows:
	$(AT_HAND) benchmarks/gpu.py fill --jobs $(CORES) $(GRID)

# Rewrites docs/config.md's tables and the schema from the settings' dataclasses.
reference: install
	$(BIN)/python docs/reference.py
