name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --target wasm32-wasip2
          rustup default 1.95
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ matrix.runner }}-${{ hashFiles('Cargo.lock') }}
      - run: cargo test --locked --no-fail-fast
      - run: cargo test --locked --manifest-path guest-components/Cargo.toml
      - run: node --test tests/viewer/*.mjs
