PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
DEMO := --project demo --data-dir out/data

.PHONY: demo test lint docs quality bench paper

demo: $(VENV)/.product
	$(BIN)/talkpoint discover examples/ads.csv --out out/demo $(DEMO)
	$(BIN)/talkpoint map examples/new-ads.csv --out out/demo/new-ads $(DEMO)

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m docs.generate --check

docs: $(VENV)/.dev
	$(BIN)/python -m docs.generate

quality: $(VENV)/.dev
	benchmarks/peers.sh bertopic
	$(BIN)/python -m benchmarks.quality $(ARGS)

bench: $(VENV)/.dev
	benchmarks/peers.sh bertopic infinity litellm
	$(BIN)/python -m benchmarks.speed $(ARGS)

paper: $(VENV)/.dev
	$(BIN)/python -m benchmarks.paper $(ARGS)

$(VENV)/.product: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) 'pip>=25.1'
	$(PIP) --constraint constraints.txt --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.product
	$(PIP) --constraint constraints.txt --group dev
	touch $@
