# make run [MODEL=SPEC] [ARGS='--budget 10']            rate a model
# make serve                                            watch scripted games in a browser
# make test                                             install what is missing, lint and test
# make bench [ORDO=PATH] [FASTCHESS=PATH] [TOGA=PATH] [GLAURUNG=PATH]
#                                                       measure the figures of docs/performance.md
# make dist                                             an archive and a wheel, in dist/
# make check-packages                                   install each package elsewhere, and try it

MODEL ?= scripted
VENV := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/plyground/venv
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
export PATH := $(VENV)/bin:$(PATH)

.PHONY: run serve test check lint bench dist check-packages compilers tools

run: compilers
	cargo run --release --locked -p plyground -- rate --model '$(MODEL)' $(ARGS)

serve: compilers
	cargo run --release --locked -p plyground -- serve --demo $(ARGS)

test: lint
	cargo test --workspace --locked --no-fail-fast
	cd web && PLYGROUND_BIN='$(TARGET)/debug/plyground' npm test

check: test

lint: tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cd web && npm run lint
	shellcheck .ci/run $(filter-out %.txt,$(wildcard scripts/*)) crates/testkit/fake-engine.sh
	ruff check --no-cache crates
	ruff format --no-cache --check crates
	scripts/lint-deployment

bench: tools
	cargo bench --locked -p plyground --bench '*'

dist: compilers
	scripts/make-dist '$(TARGET)' '$(VENV)-dist'

check-packages: dist
	scripts/check-packages

tools: compilers
	@scripts/install-test-tools '$(VENV)'

compilers:
	@scripts/need-compilers
