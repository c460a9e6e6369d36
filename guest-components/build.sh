#!/bin/sh
# Rebuilds the committed components and records the sources they came from.
# With --check it changes nothing, and fails unless they come out as they are committed.
# Needs: rustup target add wasm32-wasip2
set -eu
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
# The components must not hold paths of the machine that built them.
export RUSTFLAGS="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=crates --remap-path-prefix=${RUSTUP_HOME:-$HOME/.rustup}=rust --remap-path-prefix=$PWD=."
for source in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
    RUSTFLAGS="$RUSTFLAGS --remap-path-prefix=$source=crates"
done

built_with=$(cat plugins/components/toolchain)
if [ "${1:-}" = --check ] && [ "$(rustc --version)" != "$built_with" ]; then
    echo "The components are not compared: only $built_with gives the same bytes."
    exit
fi
cargo build --release --locked --target wasm32-wasip2 --manifest-path guest-components/Cargo.toml

built="$CARGO_TARGET_DIR/wasm32-wasip2/release"
for committed in plugins/components/*.wasm tests/guests/*.wasm; do
    if [ "${1:-}" = --check ]; then cmp "$built/${committed##*/}" "$committed"; else cp "$built/${committed##*/}" "$committed"; fi
done
if [ "${1:-}" = --check ]; then exit; fi

rustc --version >plugins/components/toolchain
find guest-components host/shell wit plugins/template/sdk.rs plugins/components tests/guests -name target -prune -o -type f \
    \( -name '*.rs' -o -name '*.wit' -o -name '*.wasm' -o -name '*.weights' -o -name 'Cargo.*' \) -print |
    LC_ALL=C sort | xargs shasum -a 256 >plugins/components/sources.sha256
