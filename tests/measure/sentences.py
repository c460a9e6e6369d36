#!/usr/bin/env python3
"""Prints labelled sentences as `speaker label sentence`, separated by tabs.

A .txt file has sections such as `# user rule`. A .tsv file only points into the published sessions below --histories.
"""

import csv
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from published import blocks, records_in


def text_of(record: Any) -> str:
    plain = record.get("content") or record.get("message", {}).get("content")
    parts = (block.get("text") or block.get("content") for block in blocks(record))
    return plain if isinstance(plain, str) else "\n".join(part if isinstance(part, str) else "" for part in parts)


def written(path: Path) -> Iterator[list[str]]:
    section: list[str] = []
    for line in filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())):
        if line.startswith(("# user ", "# agent ")):
            section = line.split()[1:3]
        else:
            yield [*section, line]


def pointed_to(path: Path, histories: Path) -> Iterator[list[str]]:
    files = {file.name[:8]: file for file in histories.rglob("claude/*.jsonl")}
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    for session, labels in groupby(rows, key=lambda row: row["session"]):
        records = records_in(files[session])[::-1]
        texts = {it.get("uuid", "")[:8] or it.get("timestamp"): text for it in records if (text := text_of(it))}
        for row in labels:
            sentence = texts[row["record"]][int(row["start"]) :][: int(row["length"])]
            yield [row["speaker"], row["label"], " ".join(sentence.split())]


def main() -> None:
    arguments = ArgumentParser(description=__doc__)
    arguments.add_argument("--histories", type=Path, required=True)
    arguments.add_argument("files", type=Path, nargs="+")
    options = arguments.parse_args()
    for path in options.files:
        for fields in written(path) if path.suffix == ".txt" else pointed_to(path, options.histories):
            print("\t".join(fields))


if __name__ == "__main__":
    main()
