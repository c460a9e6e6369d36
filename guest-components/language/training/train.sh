#!/bin/sh
# Trains all weights. The arguments are the folder of published sessions that trained.tsv points into,
# a release build of daybook, and the folders of the transcripts that titles.tsv labels.
set -eu
here=$(dirname "$0")
measure="$here/../../../tests/measure"
guests="$here/../../Cargo.toml"
histories=$1 daybook=$2
shift 2
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$here/../../target}"
examples="$CARGO_TARGET_DIR/release/examples"

cargo build --release --quiet --examples --manifest-path "$guests"
# Real sentences count three times: few of them are rules, and a wrong rule is the worst fault.
real="$here/trained.tsv"
"$measure/sentences.py" --histories "$histories" "$real" "$real" "$real" "$here"/written/*.txt | "$examples/train" "$here"

# Which candidates there are depends on the weights above.
cargo build --release --quiet --examples --manifest-path "$guests"
"$measure/title_candidates.py" "$daybook" "$examples/candidates" "$here/titles.tsv" "$here/written/sessions.jsonl" "$@" |
    "$examples/train" "$here"
