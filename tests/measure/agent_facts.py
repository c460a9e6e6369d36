#!/usr/bin/env python3
"""Imports a project's Codex and Claude Code sessions, and compares the store with a plain count of their records.

With `--titles N` it prints N titles that each agent's briefs could list, mixed and each with its source, for labelling.
"""

import json
import random
import sqlite3
import sys
from collections import Counter
from pathlib import Path

from published import blocks, records_in
from scratch import Scratch, parser, scratch

CALLS = ("function_call", "custom_tool_call", "web_search_call")
WORTH_INDEXING = 20


def count_codex(folder: Path) -> Counter[str]:
    """A spawned subagent is part of its parent's session, and begins with a copy of that."""
    sessions, prompts, calls = set(), 0, set()
    for records in map(records_in, folder.rglob("*.jsonl")):
        about, payloads = records[0]["payload"], [record["payload"] for record in records]
        is_spawned = "thread_spawn" in json.dumps(about["source"])
        sessions.add(about["source"]["subagent"]["thread_spawn"]["parent_thread_id"] if is_spawned else about["id"])
        prompts += 0 if is_spawned else sum(payload.get("type") == "user_message" for payload in payloads)
        turn = None
        for position, payload in enumerate(payloads):
            turn = payload["turn_id"] if payload.get("type") == "task_started" else turn
            if payload.get("type") in CALLS:
                nth = sum(it.get("type") == "web_search_call" for it in payloads[:position])
                calls.add(payload.get("call_id") or (turn, nth))
    return Counter(sessions=len(sessions), prompts=prompts, tool_calls=len(calls))


def count_claude(folder: Path) -> Counter[str]:
    """Which of its user records are prompts takes judgement, which `import_facts.py` checks."""
    records = [record for path in folder.rglob("*.jsonl") for record in records_in(path)]
    sessions = {record["sessionId"] for record in records if record.get("type") == "user"}
    calls = {block["id"] for record in records for block in blocks(record) if block.get("type") == "tool_use"}
    return Counter(sessions=len(sessions), tool_calls=len(calls))


def sample(store: Scratch, agent: str, size: int, chance: random.Random) -> list[dict[str, str]]:
    listable = f"""SELECT memories.id FROM memories JOIN session_agents AS its ON its.id = session_id
                   WHERE agent = ? AND record = 'observation' AND importance >= {WORTH_INDEXING} ORDER BY 1"""
    ids = [str(row[0]) for row in sqlite3.connect(store.home / "data/daybook.db").execute(listable, [agent])]
    records = store.json("get", "--source", *chance.sample(ids, min(size, len(ids))))
    return [{"agent": agent, "title": it["title"], "source": it["source"]} for it in records]


def main() -> int:
    arguments = parser(__doc__)
    arguments.add_argument("sessions", type=Path, help="a folder that holds `codex` and `claude`")
    arguments.add_argument("--titles", type=int, metavar="N")
    arguments.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    differs, chance, titles = False, random.Random(options.seed), []
    for agent, command, count in [("codex", "codex", count_codex), ("claude", "transcripts", count_claude)]:
        with scratch(options.daybook) as store:
            store.run("import", command, options.sessions.resolve() / agent)
            status = store.json("status")
            status["prompts"] += status["queued_prompts"]
            for name, expected in count(options.sessions / agent).items():
                print(f"{agent:8}{name:12}{status[name]} of {expected}", file=sys.stderr)
                differs |= status[name] != expected
            titles += sample(store, agent, options.titles, chance) if options.titles else []
    chance.shuffle(titles)
    print(*(json.dumps(title, ensure_ascii=False) for title in titles), sep="\n")
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
