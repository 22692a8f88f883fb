# make run [MODEL=openai/gpt-5.5] [ARGS='--budget 1']   rate a model
# make test                                             install what is missing, lint and test
# make bench [ORDO=PATH] [FASTCHESS=PATH]               measure the figures of docs/performance.md

MODEL ?= scripted
VENV := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/plyground/venv

.PHONY: run test check lint bench rust tools

run: rust
	cargo run --release --locked -- rate --model '$(MODEL)' $(ARGS)

test: lint
	PATH="$(VENV)/bin:$$PATH" cargo test --workspace --locked --no-fail-fast

check: test

lint: tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck .ci/run scripts/install-test-tools scripts/need-rust crates/testkit/fake-engine.sh
	"$(VENV)/bin/ruff" check --no-cache crates
	"$(VENV)/bin/ruff" format --no-cache --check crates

bench: tools
	cargo bench --locked -p plyground --bench '*'

tools: rust
	@scripts/install-test-tools "$(VENV)"

rust:
	@scripts/need-rust
