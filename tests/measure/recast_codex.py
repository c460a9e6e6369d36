#!/usr/bin/env python3
"""Rewrites published Codex sessions as Claude Code transcripts, so that a replay can use them.

It keeps the user's messages, the replies, shell commands and patches. Subagents' sessions are left out.
"""

import json
import posixpath
import re
import uuid
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from published import records_in

# A role and a message's content.
Message = tuple[str, Any]
PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update) File: (.*)\n((?:(?!\*\*\* \w+ File).*\n)*)", re.MULTILINE)


def call(name: str, given: dict[str, str], output: str, failed: bool) -> Iterator[Message]:
    key = uuid.uuid4().hex
    yield "assistant", [{"type": "tool_use", "id": key, "name": name, "input": given}]
    yield "user", [{"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}]


def side_of(hunk: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.splitlines() if line[:1] in (sign, " "))


def edits(patch: str, folder: str) -> Iterator[Message]:
    for action, name, body in PATCHED_FILE.findall(patch):
        path = {"file_path": posixpath.join(folder, name)}
        if action == "Add":
            yield from call("Write", path | {"content": side_of(body, "+")}, "", False)
            continue
        for hunk in filter(None, re.split(r"^@@.*\n", body, flags=re.MULTILINE)):
            sides = {"old_string": side_of(hunk, "-"), "new_string": side_of(hunk, "+")}
            yield from call("Edit", path | sides, "", False)


def answered(asked: Any, output: str, folder: str) -> Iterator[Message]:
    if asked["name"] == "apply_patch" and "Success." in output:
        yield from edits(asked["input"], folder)
    elif asked["name"] == "exec_command" and (status := re.search(r"Process exited with code (\d+)", output)):
        failed, printed = status[1] != "0", output.partition("\nOutput:\n")[2]
        command = {"command": json.loads(asked["arguments"])["cmd"]}
        yield from call("Bash", command, f"Exit code {status[1]}\n{printed}" if failed else printed, failed)


def messages(records: list[Any], folder: str) -> Iterator[tuple[str, Message]]:
    calls = {}
    for record in records:
        time, payload = record["timestamp"], record["payload"]
        match payload.get("type"):
            case "user_message":
                yield time, ("user", payload["message"])
            case "agent_message":
                yield time, ("assistant", [{"type": "text", "text": payload["message"]}])
            case "function_call" | "custom_tool_call":
                calls[payload["call_id"]] = payload
            case "function_call_output" | "custom_tool_call_output" if payload["call_id"] in calls:
                yield from ((time, it) for it in answered(calls[payload["call_id"]], str(payload["output"]), folder))


def main() -> None:
    arguments = ArgumentParser(description=__doc__)
    arguments.add_argument("sessions", type=Path)
    arguments.add_argument("out", type=Path)
    options = arguments.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for records in map(records_in, options.sessions.glob("*.jsonl")):
        about, lines, parent = records[0]["payload"], [], None
        if not isinstance(about.get("source"), str):
            continue
        place = {"sessionId": about["id"], "cwd": about["cwd"], "gitBranch": about.get("git", {}).get("branch", "")}
        for time, (role, content) in messages(records, about["cwd"]):
            chain = {"parentUuid": parent, "uuid": (parent := str(uuid.uuid4())), "timestamp": time}
            lines.append(json.dumps({"type": role, **place, **chain, "message": {"role": role, "content": content}}))
        (options.out / f"{about['id']}.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
