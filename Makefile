PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint schema generate

demo: $(READY)
	$(BIN)/python examples/demo.py

test: lint
	$(BIN)/pytest -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

generate: $(READY)
	$(BIN)/python -m tools.generate
	$(MAKE) -s schema

schema: $(READY)
	$(BIN)/python -m unstuck_protocol.schema > protocol/schema.json

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

# Targets that need more than Python, or a long time, live beside what they run.
include $(wildcard tests/*/targets.mk)
