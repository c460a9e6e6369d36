"""Gathers what a reader has to judge in a replay: index rows, hints, and errors that may have recurred."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from published import Session, blocks
from scratch import Scratch

ROW = re.compile(r"^#(\d+) \d\d:\d\d \S+ (.*) ~\d+$", re.MULTILINE)
ERROR = re.compile(r"error|fail|panic|\w\.\w+:\d", re.IGNORECASE)


def text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content or [])


def payloads(records: list[Any]) -> Iterator[dict[str, Any]]:
    """Prompts, shell commands and reads, as hooks would be told of them."""
    calls = {}
    for record in (it for it in records if it.get("type") in ("user", "assistant") and not it.get("isSidechain")):
        calls.update({block["id"]: block for block in blocks(record) if block.get("name") in ("Bash", "Read")})
        results = [block for block in blocks(record) if block.get("type") == "tool_result"]
        for result in (it for it in results if it["tool_use_id"] in calls):
            call, output = calls[result["tool_use_id"]], text_of(result.get("content"))
            if call["name"] == "Read" or result.get("is_error") or ERROR.search(output):
                event = "PostToolUseFailure" if result.get("is_error") else "PostToolUse"
                tool = {"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call["id"]}
                yield {"hook_event_name": event, **tool, "error": output, "tool_response": {"stdout": output}}
        is_typed = record["type"] == "user" and not (results or record.get("isMeta") or record.get("isCompactSummary"))
        if is_typed and not (text := text_of(record["message"]["content"])).startswith(("<", "[")):
            yield {"hook_event_name": "UserPromptSubmit", "prompt": text}


def error_lines(output: str) -> set[str]:
    lines = (re.sub(r"\S*/|\d+", "", line).strip() for line in output.splitlines() if ERROR.search(line))
    return {line for line in lines if len(line.split()) >= 5}


class Samples:
    def __init__(self, store: Scratch, folder: Path) -> None:
        self.store, self.folder = store, folder
        self.found: dict[str, list[Any]] = {"rows": [], "hints": [], "recurring": []}
        self.titles: set[str] = set()
        self.listed: set[str] = set()
        self.changed_code: set[str] = set()
        self.errors: set[str] = set()

    def add_rows(self, brief: str) -> None:
        for number, shown in ROW.findall(brief):
            title = re.sub(r" (✓|\[changed since]|\[other branch])$", "", shown)
            if title not in self.titles:
                self.titles.add(title)
                [record] = self.store.json("get", "--source", number)
                self.listed.add(record["session_id"])
                self.found["rows"].append({"title": title, "record": record})

    def add_hints(self, session: Session, records: list[Any]) -> None:
        """They go through the hooks of a copy of the store."""
        copy, errors = self.store.home / "copy", set[str]()
        shutil.copytree(self.store.env["DAYBOOK_HOME"], copy, ignore=shutil.ignore_patterns("cache"))
        (copy / "cache").symlink_to(Path(self.store.env["DAYBOOK_HOME"], "cache"))
        env = self.store.env | {"DAYBOOK_HOME": str(copy)}
        for payload in payloads(records):
            event = json.dumps({**payload, "session_id": "next", "cwd": str(self.folder)}).encode()
            done = subprocess.run([self.store.program, "hook"], env=env, input=event, capture_output=True, check=True)
            hint = json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
            cause = {
                "input": payload.get("tool_input", payload.get("prompt")),
                "output": payload.get("error", "")[:1500],
            }
            sample = {"session": session.id, "tool": payload.get("tool_name", "prompt"), **cause, "hint": hint}
            self.found["hints"] += [sample] if hint else []
            if payload["hook_event_name"] == "PostToolUseFailure" and payload["tool_name"] == "Bash":
                lines = error_lines(payload["error"]) - errors
                self.found["recurring"] += (
                    [sample | {"again": sorted(lines & self.errors)}] if lines & self.errors else []
                )
                errors |= lines
        self.errors |= errors
        shutil.rmtree(copy)

    def add_session(self, session: Session) -> None:
        edits = (
            block for record in session.records for block in blocks(record) if block.get("name") in ("Edit", "Write")
        )
        if any(edit["input"].get("file_path", "").startswith(session.folder) for edit in edits):
            self.changed_code.add(session.id)

    def report(self, folder: Path) -> None:
        for name, samples in self.found.items():
            (folder / f"{name}.jsonl").write_text("".join(json.dumps(sample) + "\n" for sample in samples))
        print(f"{'have a row':20} {len(self.changed_code & self.listed)} of {len(self.changed_code)} that changed code")
        print(f"{'rows':20} {len(self.titles)}, {sum('…' in title for title in self.titles)} of them cut")
        print(f"{'hints':20} {len(self.found['hints'])}")
