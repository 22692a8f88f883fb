name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    env:
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup default 1.95 && rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
      - name: Allow the sandbox its namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
