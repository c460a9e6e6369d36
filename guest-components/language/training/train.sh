#!/bin/sh
# Trains the weights of `speech`. The argument is a folder with the published sessions that trained.tsv points into.
set -eu
histories=$(cd "$1" && pwd)
cd "$(dirname "$0")"
# Real sentences count three times: few of them are rules, and a wrong rule is the worst fault.
../../../tests/measure/sentences.py --histories "$histories" trained.tsv trained.tsv trained.tsv written/*.txt |
    cargo run --release --quiet --manifest-path ../Cargo.toml --example train -- .
