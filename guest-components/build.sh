#!/bin/sh
# Rebuilds the committed components and records the sources they came from.
# Needs: rustup target add wasm32-wasip2
set -eu
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
# The components must not hold paths of the machine that built them.
export RUSTFLAGS="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=crates --remap-path-prefix=${RUSTUP_HOME:-$HOME/.rustup}=rust --remap-path-prefix=$PWD=."
for source in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
    RUSTFLAGS="$RUSTFLAGS --remap-path-prefix=$source=crates"
done

cargo build --release --target wasm32-wasip2 --manifest-path guest-components/Cargo.toml

built="$CARGO_TARGET_DIR/wasm32-wasip2/release"
mkdir -p tests/guests
cp "$built/scrubber.wasm" "$built/summarizer.wasm" "$built/classifier.wasm" "$built/model_summarizer.wasm" \
    plugins/components/
for guest in unruly_scrubber failing_summarizer failing_classifier personal_data company_patterns conventional_commits; do
    cp "$built/$guest.wasm" tests/guests/
done

find guest-components host/shell wit plugins/template/sdk.rs plugins/components tests/guests -name target -prune -o -type f \
    \( -name '*.rs' -o -name '*.wit' -o -name '*.wasm' -o -name '*.weights' -o -name 'Cargo.*' \) -print |
    LC_ALL=C sort | xargs shasum -a 256 >plugins/components/sources.sha256
