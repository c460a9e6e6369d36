#!/usr/bin/env python3
"""Adds a folder to tests/released/ with what this release writes, and a component built against each of its worlds."""

import json
import os
import shutil
import subprocess
import tempfile
from argparse import ArgumentParser
from pathlib import Path

TESTS = Path(__file__).resolve().parent
SETTINGS = {
    "on_start": "ask",
    "context.observations": "30",
    "context.types": "bugfix,decision",
    "hints.prompts": "false",
    "capture.skip_tools": "mcp__mail__*",
    "capture.exclude_projects": "clients-*",
    "files.folder": "notes",
    "process.background": "false",
    "limits.time_ms": "5000",
    "llm.daily_tokens": "50000",
}


class Recorder:
    def __init__(self, program: Path, home: Path, folder: Path) -> None:
        self.program, self.home, self.folder = program, home, folder
        self.env = {"HOME": str(home), "DAYBOOK_HOME": str(home / "data"), "PATH": os.defpath, "TZ": "UTC"}

    def run(self, *arguments: str | Path, stdin: str = "") -> str:
        command = [self.program, *arguments]
        return subprocess.check_output(command, env=self.env, cwd=self.home, input=stdin, encoding="utf-8")

    def settings(self) -> None:
        for key, value in SETTINGS.items():
            self.run("config", "set", key, value)
        shutil.copyfile(self.home / "data/config.toml", self.folder / "config.toml")
        (self.folder / "settings.json").write_text(self.run("config", "list", "--json"), encoding="utf-8")

    def work(self, project: Path) -> None:
        """The demo's sessions, and each way in which a user amends memory."""
        sessions = json.loads((TESTS.parent / "host/agent/claude/demo.json").read_text(encoding="utf-8"))
        sessions.append([{"hook_event_name": "UserPromptSubmit", "prompt": "<private>Draft my notice</private>"}])
        for number, payloads in enumerate(sessions):
            for step, payload in enumerate(payloads):
                common = {"session_id": f"session-{number}", "tool_use_id": str(step), "cwd": str(project)}
                self.run("hook", stdin=json.dumps(payload | common))
        self.run("process")
        here = ("--json", "--project", str(project))
        decision = str(json.loads(self.run(*here, "list", "--kind", "decision"))[-1]["id"])
        self.run("correct", decision, "Prices are integer cents")
        self.run("pin", decision)
        self.run(*here, "remember", "Deploy only from the release branch")
        rule = str(json.loads(self.run(*here, "lessons", "add", "Never deploy on a Friday"))["id"])
        self.run("lessons", "share", rule)
        self.run("forget", str(json.loads(self.run(*here, "remember", "A note that was a mistake"))["id"]))

    def store(self) -> None:
        project = self.home / "shop"
        project.mkdir()
        self.work(project)
        # Statuses are then those of any machine that lacks the project.
        shutil.rmtree(project)
        self.run("backup", self.folder / "daybook.db")
        self.run("export", "--all-projects", self.folder / "export.jsonl")
        ids = [str(row["id"]) for row in json.loads(self.run("list", "--all-projects", "--json"))]
        ids += [str(lesson["id"]) for lesson in json.loads(self.run("lessons", "--all-projects", "--json"))]
        (self.folder / "records.json").write_text(self.run("get", "--source", "--json", *ids), encoding="utf-8")
        status = json.loads(self.run("status", "--json"))
        counts = {key: status[key] for key in ("projects", "sessions", "prompts", "tool_calls", "pending", "failed")}
        (self.folder / "counts.json").write_text(json.dumps(counts) + "\n")

    def component(self, role: str) -> None:
        name, target = f"released-{role}", self.home / "target"
        self.run("component", "new", name, "--role", role)
        flags = f"--remap-path-prefix={Path.home()}=~ --remap-path-prefix={self.home}=."
        build = ["cargo", "build", "--quiet", "--release", "--target", "wasm32-wasip2", "--target-dir", str(target)]
        subprocess.run(build, cwd=self.home / name, env={**os.environ, "RUSTFLAGS": flags}, check=True)
        built = (target / f"wasm32-wasip2/release/released_{role}.wasm").read_bytes()
        (self.folder / f"{role}.wasm").write_bytes(built)


def main() -> None:
    arguments = ArgumentParser(description=__doc__)
    arguments.add_argument("daybook", type=Path, help="the program that is to be released")
    program = arguments.parse_args().daybook.resolve()
    folder = TESTS / "released" / subprocess.check_output([program, "--version"], text=True).split()[-1]
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home:
        recorder = Recorder(program, Path(home), folder)
        recorder.settings()
        recorder.store()
        for role in ("scrubber", "summarizer", "classifier"):
            recorder.component(role)


if __name__ == "__main__":
    main()
