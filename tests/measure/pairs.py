"""Runs every pair of the commands that erase, send or rewrite at once, beside live sessions.

The home folder is itself a git repository, as with dotfiles, and must stay as it is.
"""

import hashlib
import itertools
import json
import random
import subprocess
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ledger import Ledger

KEPT_DAYS = 30


class Pairs:
    def __init__(self, ledger: Ledger, dice: random.Random, sessions: int) -> None:
        self.ledger, self.dice, self.sessions = ledger, dice, sessions
        self.home, self.is_over = ledger.store.home, threading.Event()
        self.project, self.remote = self.home / "shop", self.home / "memory.git"
        self.erased: list[str] = []
        self.slowest: dict[str, float] = {}
        for folder, flags in ((self.home, []), (self.project, []), (self.remote, ["--bare"])):
            self.git(self.home, "init", "--quiet", *flags, str(folder))
        for folder in (self.home, self.project):
            self.git(folder, "commit", "--quiet", "--allow-empty", "--message", f"Begin {folder.name}")
        ledger.project = self.project
        ledger.run(["config", "set", "process.background", "true"])

    def git(self, folder: Path, *arguments: str) -> str:
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(
            command, cwd=folder, env=self.ledger.store.env, check=True, capture_output=True, text=True
        ).stdout

    def dotfiles(self) -> dict[Path, str]:
        files = (path for path in (self.home / ".git").rglob("*") if path.is_file())
        return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    def say(self, session: str, event: str, **fields: str) -> None:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields}
        self.ledger.run(["hook"], json.dumps(payload))

    def stay_busy(self, session: str) -> None:
        while not self.is_over.is_set():
            self.say(session, "UserPromptSubmit", prompt=f"Go on with step {uuid.uuid4().hex[:6]}")
            self.ledger.hook(session)
            self.say(session, "Stop", last_assistant_message="That step is done.")
            time.sleep(self.dice.uniform(0.05, 0.3))

    def doomed_word(self) -> str:
        self.erased.append("zq" + "".join(self.dice.choices("bcdfghjklmnp", k=12)))
        return self.erased[-1]

    def prepare_forget(self) -> list[str]:
        word = self.doomed_word()
        self.say("live-0", "UserPromptSubmit", prompt=f"Add an importer for {word}")
        self.say("live-0", "Stop", last_assistant_message=f"The {word} importer is added.")
        return ["forget", "--yes", "--matching", word]

    def prepare_retention(self) -> list[str]:
        """A session that is taken in now, and expires once retention is shortened."""
        when = datetime.now(UTC) - timedelta(days=KEPT_DAYS + 1)
        record = {
            "type": "user",
            "sessionId": str(uuid.uuid4()),
            "cwd": str(self.project),
            "timestamp": when.isoformat(),
        }
        transcript = self.home / f"{record['sessionId']}.jsonl"
        transcript.write_text(json.dumps({**record, "message": {"content": f"Explain {self.doomed_word()}"}}) + "\n")
        self.ledger.run(["config", "set", "retention.days", str(KEPT_DAYS + 5)])
        self.ledger.run(["import", "transcripts", str(transcript)])
        return ["process"]

    def timed(self, command: list[str], delay: float) -> None:
        time.sleep(delay)
        if command == ["process"]:
            self.ledger.run(["config", "set", "retention.days", str(KEPT_DAYS)])
        started = time.monotonic()
        self.ledger.run(command)
        self.slowest[command[0]] = max(self.slowest.get(command[0], 0), time.monotonic() - started)

    def run_pairs(self, pool: ThreadPoolExecutor, rounds: int) -> None:
        preparations: list[Callable[[], list[str]]] = [
            lambda: ["sync", str(self.remote)],
            self.prepare_forget,
            lambda: ["rebuild"],
            lambda: ["import", "transcripts", str(self.ledger.transcribe(10))],
            lambda: ["save", "--project", str(self.project)],
            self.prepare_retention,
        ]
        for pair in list(itertools.combinations_with_replacement(preparations, 2)) * rounds:
            commands = [prepare() for prepare in pair]
            list(pool.map(self.timed, commands, [self.dice.uniform(0, 0.1) for _ in commands]))
            history = self.project / ".daybook/history.md"
            for command in commands:
                if command[0] == "forget" and history.exists() and command[-1] in history.read_text():
                    raise SystemExit(f"history.md still has what was forgotten, after {commands}")

    def run(self, rounds: int) -> None:
        before = self.dotfiles()
        with ThreadPoolExecutor(self.sessions + 2) as pool:
            live = [pool.submit(self.stay_busy, f"live-{number}") for number in range(self.sessions)]
            try:
                self.run_pairs(pool, rounds)
            finally:
                self.is_over.set()
            for session in live:
                session.result()
        self.ledger.run(["config", "set", "process.background", "false"])
        self.ledger.run(["sync"])
        self.ledger.check()
        if self.dotfiles() != before or "Begin" in self.git(self.remote, "log", "--all", "--format=%s"):
            raise SystemExit("the repository around the data folder was changed or pushed")
        files = [*self.home.glob("data/daybook.db*"), *self.project.glob(".daybook/*")]
        kept = b"".join(path.read_bytes() for path in files)
        sent = self.git(self.remote, "grep", "", "daybook-personal")
        if left := [word for word in self.erased if word.encode() in kept or word in sent]:
            raise SystemExit(f"{len(left)} of {len(self.erased)} erased texts are still there")
        print(
            "slowest of each pair's commands:", ", ".join(f"{name} {took:.1f} s" for name, took in self.slowest.items())
        )
