PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := setup.py pyproject.toml go.mod go.sum $(shell find gocore pybind -type f)
VECTOR_PATHS = $$($(BIN)/python -c "from graphmover._extension import call; print(call('VectorPaths'))")
BENCH ?= wwls scaling memory measures transport sinkhorn product wgdl inputs wide large

# As setup.py builds, so that they all share one compilation of the standard library.
export GOFLAGS += -trimpath

.PHONY: demo test lint bench accuracy tables docs generate clean

demo: $(VENV)/.graphmover  ## Classify the built-in graphs, or the TU dataset at DATA=path.
	$(BIN)/python examples/demo.py $${DATA:+"$$DATA"}

test: $(VENV)/.extra-test  ## Real datasets are tested too if GRAPHMOVER_DATA is set.
	for path in $(VECTOR_PATHS); do GRAPHMOVER_SIMD=$$path go test -race -count=1 ./gocore/... || exit; done
	$(BIN)/pytest

lint: $(VENV)/.extra-lint
	! gofmt -l gocore pybind | grep .
	go vet ./...
	go tool staticcheck ./...
	GOARCH=arm64 GOOS=darwin go build $$(go list ./gocore/... | grep -v /internal/)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

bench: $(VENV)/.extra-bench  ## BENCH="wwls transport" picks tables.
	for table in $(BENCH); do $(BIN)/python -m benchmarks.$$table || exit; done

accuracy: $(VENV)/.graphmover  ## Cross-validate the neural classifiers; it resumes if stopped.
	$(BIN)/python -m benchmarks.accuracy

tables: $(VENV)/.graphmover  ## Reproduce the WWLS paper's tables; it resumes too.
	$(BIN)/python -m benchmarks.tables

docs: $(VENV)/.graphmover  ## Rewrite the API reference after a change to a docstring.
	$(BIN)/python docs/write_api.py

generate:  ## Rewrite the assembly after a change to gocore/internal/vec/gen.
	go generate ./gocore/...

clean:
	rm -rf $(VENV) build dist python/*.egg-info python/graphmover/*.so

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.graphmover: $(SOURCES) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# uv, because pip takes minutes over PyTorch.
$(VENV)/.extra-%: pyproject.toml | $(VENV)/.graphmover
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[$*]"
	touch $@
