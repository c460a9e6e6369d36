"""A published session: its records, and the commands that it ran."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Run:
    line: str
    failed: bool
    output: str


def blocks(record: Any) -> list[Any]:
    content = record.get("message", {}).get("content")
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def records_in(path: Path) -> list[Any]:
    records = []
    for line in path.read_text(encoding="utf-8", errors="replace").split("\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if isinstance(record, dict) and record.get("type") != "progress":
            records.append(record)
    return records


class Session:
    def __init__(self, path: Path) -> None:
        self.path, self.records = path, records_in(path)
        self.said = [it for it in self.records if it.get("type") in ("user", "assistant") and it.get("timestamp")]
        first = self.said[0] if self.said else {}
        self.id: str = first.get("sessionId", "")
        self.start: str = first.get("timestamp", "")
        self.folder: str = first.get("cwd", "")
        self.branch: str = first.get("gitBranch", "")

    def runs(self) -> list[Run]:
        lines, runs = {}, []
        for block in (block for record in self.records for block in blocks(record)):
            if block.get("name") == "Bash":
                lines[block["id"]] = block["input"].get("command", "")
            elif block.get("tool_use_id") in lines and "doesn't want to proceed" not in str(block.get("content")):
                runs.append(Run(lines[block["tool_use_id"]], bool(block.get("is_error")), str(block.get("content"))))
        return runs

    def last_work(self) -> dict[str, str]:
        """For each branch, the time of the last tool call on it."""
        working = (it for it in self.said if any(block.get("type") == "tool_use" for block in blocks(it)))
        return {record.get("gitBranch", ""): record["timestamp"] for record in working}
