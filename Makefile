# make run [MODEL=SPEC] [ARGS='--budget 10']            rate a model
# make puzzles [MODEL=SPEC] [ARGS='--count 20']         give it puzzles, which cost far less
# make serve                                            watch scripted games in a browser
# make test                                             install what is missing, lint and test
# make bench [ORDO=PATH] [FASTCHESS=PATH] [PGN_EXTRACT=PATH] [TOGA=PATH] [GLAURUNG=PATH]
#                                                       measure the figures of docs/performance.md
# make dist                                             an archive and a wheel, in dist/
# make check-packages                                   install each package elsewhere, and try it

MODEL ?= scripted
VENV := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/plyground/venv
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
export PATH := $(VENV)/bin:$(PATH)

.PHONY: run puzzles serve test check lint bench dist check-packages compilers tools

run: compilers
	cargo run --release --locked -p plyground -- rate --model '$(MODEL)' $(ARGS)

puzzles: compilers
	cargo run --release --locked -p plyground -- puzzles --model '$(MODEL)' $(ARGS)

serve: compilers
	cargo run --release --locked -p plyground -- serve --demo $(ARGS)

test: lint
	cargo test --workspace --locked --no-fail-fast
	cd web && PLYGROUND_BIN='$(TARGET)/debug/plyground' npm test
	PLYGROUND_BIN='$(TARGET)/debug/plyground' pytest -q

check: test

lint: tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cd web && npm run lint
	shellcheck .ci/run $(filter-out %.txt,$(wildcard scripts/*)) crates/testkit/fake-engine.sh
	ruff check --no-cache crates python
	ruff format --no-cache --check crates python
	mypy
	scripts/lint-deployment

bench: tools
	cargo bench --locked -p plyground --bench '*'
	cargo bench --locked -p plyground-engine -p plyground-stats --bench puzzles
	PLYGROUND_BIN='$(TARGET)/release/plyground' PYTHONPATH=python python python/benches/env.py

dist: compilers
	scripts/make-dist '$(TARGET)' '$(VENV)-dist'

check-packages: dist
	scripts/check-packages

tools: compilers
	@scripts/install-test-tools '$(VENV)'

compilers:
	@scripts/need-compilers
