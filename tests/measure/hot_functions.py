#!/usr/bin/env python3
"""Writes host/hot-functions.txt: the functions that hooks and a search run, which build.rs has the linker put together.

Needs valgrind, and the program with its symbols: cargo rustc --release --bin daybook -- -C strip=none
"""

import json
import re
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from history import History, words_of_replies
from scratch import parser, scratch
from speed import tool_call

LIST = Path(__file__).resolve().parents[2] / "host/hot-functions.txt"
LONGEST = 72


def pattern(symbol: str) -> str:
    """Without the hashes that differ from build to build."""
    name = re.sub(r"(17h[0-9a-f]{16}E.*|\.(llvm|part|isra|constprop|cold)\b.*)$", "", symbol)
    return symbol if name == symbol and len(name) <= LONGEST else f"{name[:LONGEST]}*"


def functions_run(history: History, arguments: list[str], stdin: str) -> set[str]:
    profile = history.store.home / "callgrind.out"
    tracer = ["valgrind", "--quiet", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile}"]
    command = [*tracer, history.store.program, *arguments]
    subprocess.run(command, env=history.store.env, input=stdin, text=True, check=True, capture_output=True)
    return set(re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", profile.read_text(), re.MULTILINE))


def uses(history: History) -> Iterator[tuple[str, set[str]]]:
    """The most frequent first."""

    def hook(event: dict[str, Any]) -> set[str]:
        common = {"session_id": str(uuid.uuid4()), "cwd": str(history.project)}
        return functions_run(history, ["hook"], json.dumps({**common, **event}))

    start = {"hook_event_name": "SessionStart", "source": "startup"}
    history.store.run("context", "--project", history.project)
    # Before any hook leaves work that a start would distil.
    of_start = hook(start)
    # The scrubber is compiled anew for valgrind's processor.
    hook(tool_call(2048))
    yield "A tool call", hook(tool_call(2048))
    yield "A prompt", hook({"hook_event_name": "UserPromptSubmit", "prompt": history.phrase(15)})
    yield "A session's start", of_start
    yield "A search", functions_run(history, ["--project", str(history.project), "search", history.phrase(8)], "")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("transcripts", type=Path, help="real sessions, whose words the history is made of")
    options = arguments.parse_args()
    own = set(subprocess.check_output(["nm", "--defined-only", "--just-symbols", options.daybook], text=True).split())
    groups, listed = [], set[str]()
    with scratch(options.daybook) as store:
        history = History(store, words_of_replies(options.transcripts), folders=1)
        history.grow_to(1000)
        for use, functions in uses(history):
            new = sorted({pattern(symbol) for symbol in functions & own} - listed)
            listed.update(new)
            groups.append("\n".join([f"# {use}", *new]))
    LIST.write_text("# Written by tests/measure/hot_functions.py.\n" + "\n\n".join(groups) + "\n")


if __name__ == "__main__":
    main()
