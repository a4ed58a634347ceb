PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint benchmarks

demo: .venv/with-demo
	$(BIN)/speechecoc run demo

test: .venv/with-test
	$(BIN)/python -m pytest -n auto --dist loadfile

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/with-benchmark
	$(BIN)/python -m benchmarks

.venv/with-%: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e ".$(if $(filter demo,$*),,[$*])"
	touch $@
