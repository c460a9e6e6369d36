#!/usr/bin/env python3
"""Titles from the agent's own notes, beside the offline titles of the same real turns.

`--sheet` prints a sample of turns, for a model that is given the request and writes each reply's closing lines.
`--endings FILE`, a JSON object of those lines by turn number, prints both titles of each turn as JSON.
"""

import json
import random
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scratch import Scratch, parser, scratch

Record = dict[str, Any]


@dataclass
class Turn:
    before: list[Record]
    own: list[Record]


def blocks(record: Record) -> list[Record]:
    content = record.get("message", {}).get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def said(record: Record) -> str:
    return "\n".join(block["text"] for block in blocks(record) if block.get("type") == "text").strip()


def is_prompt(record: Record) -> bool:
    is_typed = record.get("type") == "user" and not record.get("isMeta") and not record.get("isCompactSummary")
    return is_typed and said(record) != "" and not said(record).startswith(("<", "["))


def turns_in(folder: Path) -> Iterator[Turn]:
    """Those that end in a reply."""
    for path in sorted(folder.rglob("*.jsonl")):
        records = []
        for line in path.read_text().split("\n"):
            with suppress(ValueError):
                records.append(json.loads(line))
        records = [it for it in records if it.get("type") in ("user", "assistant") and not it.get("isSidechain")]
        starts = [position for position, record in enumerate(records) if is_prompt(record)]
        for start, end in zip(starts, [*starts[1:], len(records)], strict=False):
            if records[end - 1]["type"] == "assistant" and said(records[end - 1]):
                yield Turn(records[:start], records[start:end])


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most * 2 // 3]} […] {text[-most // 3 :]}"


def sheet(number: int, turn: Turn) -> str:
    earlier = [f"({it['type']}) {shortened(said(it), 400)}" for it in turn.before if said(it)][-3:]
    calls = [block for record in turn.own for block in blocks(record) if block.get("type") == "tool_use"]
    done = [f"- {call['name']} {shortened(json.dumps(call['input'], ensure_ascii=False), 150)}" for call in calls]
    parts = ["EARLIER:", *earlier, "USER:", shortened(said(turn.own[0]), 1200), "LAST CALLS:", *done[-10:]]
    return "\n".join([f"===== TURN {number}", *parts, "REPLY:", shortened(said(turn.own[-1]), 2400), ""])


def title(store: Scratch, turn: Turn, ending: str) -> str:
    """Of the observation that holds the reply, in a store that ends with this turn."""
    *records, last = turn.before + turn.own
    reply = {**last, "message": {**last["message"], "content": [{"type": "text", "text": f"{said(last)}\n\n{ending}"}]}}
    for entry in (store.home / "data").glob("*"):
        if entry.is_file():
            entry.unlink()
    folder = store.home / "transcripts"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "session.jsonl").write_text("".join(json.dumps(record) + "\n" for record in [*records, reply]))
    store.run("import", "transcripts", folder)
    ids = [str(row["id"]) for row in store.json("list", "--all-projects", "--limit", "500")]
    holding = [it for it in (store.json("get", "--source", *ids) if ids else []) if said(last)[:40] in it["source"]]
    return str(holding[0]["title"]) if holding else ""


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("folders", type=Path, nargs="+", help="transcripts; each folder gives the same share")
    arguments.add_argument("--turns", type=int, default=30)
    arguments.add_argument("--seed", type=int, default=1)
    mode = arguments.add_mutually_exclusive_group(required=True)
    mode.add_argument("--sheet", action="store_true")
    mode.add_argument("--endings", type=Path)
    options = arguments.parse_args()
    chance, share = random.Random(options.seed), options.turns // len(options.folders)
    turns = [turn for folder in options.folders for turn in chance.sample(list(turns_in(folder)), share)]
    if options.sheet:
        print("\n".join(sheet(number, turn) for number, turn in enumerate(turns, 1)))
        return
    endings = json.loads(options.endings.read_text())
    with scratch(options.daybook) as store:
        for number, turn in enumerate(turns, 1):
            ending = endings[str(number)]
            titles = {"offline": title(store, turn, ""), "noted": title(store, turn, ending) if ending else ""}
            print(json.dumps({"turn": number, **titles}, ensure_ascii=False))


if __name__ == "__main__":
    main()
