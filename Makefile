PYTHON ?= python3
PROTOC := grpcio-tools==1.76.0

.PHONY: demo test test-lowest lint protos

demo: .venv/installed
	.venv/bin/bergwatch demo

test: .venv-dev/installed
	.venv-dev/bin/pytest -n 2 --dist worksteal $(TESTS)

# The same tests on the oldest versions that pyproject.toml allows.
EXTRAS ?= geotiff,train,test
test-lowest: .venv-dev/installed
	.venv-dev/bin/uv venv -q --clear --python $(PYTHON) .venv-lowest
	.venv-dev/bin/uv pip install -q --python .venv-lowest --resolution lowest-direct -e '.[$(EXTRAS)]'
	.venv-lowest/bin/pytest -n 2 --dist worksteal $(TESTS)

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports
	.venv-dev/bin/uv run -q --no-project --with $(PROTOC) python protos/generate.py --check

protos: .venv-dev/installed
	.venv-dev/bin/uv run -q --no-project --with $(PROTOC) python protos/generate.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install -q --no-compile -e '.[dev]'
	touch $@
