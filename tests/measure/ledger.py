"""Sends events to a scratch store, and keeps its own account of them to check the store against."""

import json
import signal
import subprocess
import threading
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scratch import Scratch


class Ledger:
    def __init__(self, store: Scratch, transcripts: Path) -> None:
        self.store, self.database = store, store.home / "data/daybook.db"
        self.transcripts, self.project = transcripts / uuid.uuid4().hex, store.home
        self.acknowledged, self.kills, self.lock = set[str](), Counter[str](), threading.Lock()

    def run(self, arguments: Sequence[str], stdin: str = "", kill_after: float | None = None) -> bool:
        """False if it was killed before it ended. Any other failure ends the suite."""
        command, pipe = [self.store.program, *arguments], subprocess.PIPE
        with subprocess.Popen(command, env=self.store.env, cwd="/", stdin=pipe, stdout=pipe, stderr=pipe) as process:
            assert process.stdin and process.stderr
            process.stdin.write(stdin.encode())
            process.stdin.close()
            if kill_after is not None:
                time.sleep(kill_after)
                process.kill()
            if process.wait() not in (0, -signal.SIGKILL):
                raise SystemExit(f"{arguments} ended with {process.returncode}: {process.stderr.read().decode()}")
        with self.lock:
            self.kills["hook" if arguments[0] == "hook" else "other"] += process.returncode != 0
        return process.returncode == 0

    def hook(self, session: object, kill_after: float | None = None, call: str = "") -> bool:
        call = call or uuid.uuid4().hex
        event = {"hook_event_name": "PostToolUse", "session_id": str(session), "cwd": str(self.project)}
        tool = {"tool_name": "Bash", "tool_use_id": call, "tool_input": {"command": f"echo {call}"}}
        has_ended = self.run(["hook"], json.dumps({**event, **tool, "tool_response": {"stdout": call}}), kill_after)
        if has_ended:
            self.acknowledged.add(call)
        return has_ended

    def transcribe(self, calls: int, with_hooks: bool = False) -> Path:
        session, lines = str(uuid.uuid4()), []
        for call in (uuid.uuid4().hex for _ in range(calls)):
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": f"echo {call}"}}
            for role, block in (("assistant", use), ("user", {"type": "tool_result", "tool_use_id": call})):
                record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": session, "cwd": str(self.project)}
                lines.append(json.dumps({**record, "message": {"content": [block]}}) + "\n")
            self.acknowledged.add(call)
            if with_hooks:
                self.hook(session, call=call)
        self.transcripts.mkdir(parents=True, exist_ok=True)
        path = self.transcripts / f"{session}.jsonl"
        path.write_text("".join(lines))
        return path

    def settle(self) -> None:
        self.store.run("import", "transcripts", self.transcripts)
        self.check()

    def check(self) -> None:
        self.store.run("process")
        self.check_export()
        status = self.store.json("status")
        if status["pending"] or status["failed"] or self.store.json("repair")["repaired"]:
            raise SystemExit(f"the store has not settled: {status}")

    def check_export(self) -> None:
        lines = map(json.loads, self.store.run("export", "--all-projects").splitlines())
        contents = (line["content"] for line in lines if line["type"] == "event" and line["kind"] == "tool")
        stored = Counter(dict(content["fields"])["command"].removeprefix("echo ") for content in contents if content)
        lost, doubled = self.acknowledged - stored.keys(), [call for call, times in stored.items() if times > 1]
        if lost or doubled:
            raise SystemExit(f"{len(lost)} lost and {len(doubled)} doubled of {len(self.acknowledged)}")
