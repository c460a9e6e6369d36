#!/usr/bin/env python3
"""Prints each labelled candidate for a title as `title label text traits`, separated by tabs.

The labels are keyed by a digest of the session and the text, so they hold no word of either.
"""

import hashlib
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scratch import Scratch, parser, scratch

ACTIONS = {"Bash": "ran", "Edit": "edited", "MultiEdit": "edited", "Write": "edited", "Read": "read"}
# Kind, speaker, text and fields, as a summarizer is given them.
Event = tuple[str, str, str, list[tuple[str, str]]]


def as_given(event: Any) -> Event:
    text, fields = event["content"]["text"], dict(event["content"]["fields"])
    tool = fields.get("tool", "")
    fields["action"] = ACTIONS.get(tool, "other" if tool else "")
    fields["whole"] = "true" if tool == "Write" else ""
    fields["agent-file"] = "true" if ".claude/p" in fields.get("path", "") else ""
    if tool == "ExitPlanMode" and fields["outcome"] == "ok":
        fields["plan"] = fields.get("input", "").partition("plan: ")[2]
    elif not tool and text.startswith("Implement the following plan:"):
        fields["plan"] = text.partition(":")[2]
    return event["kind"], event["speaker"], text, list(fields.items())


def imported(store: Scratch, folders: list[Path]) -> dict[str, list[Event]]:
    for folder in folders:
        store.run("import", "transcripts", folder.resolve())
    sessions: dict[str, list[Event]] = {}
    events: list[Event] = []
    for line in map(json.loads, filter(None, store.run("export", "--all-projects").split("\n"))):
        if line["type"] == "session":
            events = sessions.setdefault(line["id"], [])
        elif line["type"] == "event" and line["content"]:
            events.append(as_given(line))
    return sessions


def events_of(turn: Any) -> Iterator[Event]:
    yield "prompt", "user", turn["user"], []
    for path in turn["files"]:
        yield "tool", "assistant", "", [("action", "edited"), ("outcome", "ok"), ("path", path)]
    if turn["commit"]:
        fields = [("action", "ran"), ("outcome", "ok"), ("command", "git commit")]
        yield "tool", "assistant", f"[main 0123abc] {turn['commit']}", fields
    yield "reply", "assistant", turn["agent"], []


def written(path: Path) -> dict[str, list[Event]]:
    lines = enumerate(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
    return {f"written-{at}": [event for turn in line["turns"] for event in events_of(turn)] for at, line in lines}


def pieces(lister: Path, sessions: dict[str, list[Event]]) -> Iterator[Any]:
    given = "".join(json.dumps(events) + "\n" for events in sessions.values())
    listed = subprocess.run([lister], input=given.encode(), stdout=subprocess.PIPE, check=True).stdout
    names = list(sessions)
    return ({**piece, "session": names[piece["session"]]} for piece in map(json.loads, listed.splitlines()))


def key_of(piece: Any, text: str) -> str:
    return hashlib.sha256(f"{piece['session']}\n{text}".encode()).hexdigest()[:10]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("lister", type=Path, help="the summarizer's example `candidates`")
    arguments.add_argument("labels", type=Path)
    arguments.add_argument("written", type=Path)
    arguments.add_argument("transcripts", type=Path, nargs="+")
    options = arguments.parse_args()
    labels = dict(line.split("\t") for line in options.labels.read_text(encoding="utf-8").splitlines())
    with scratch(options.daybook) as store:
        sessions = imported(store, options.transcripts) | written(options.written)
    for piece in pieces(options.lister, sessions):
        for text, traits, _ in piece["candidates"]:
            if label := labels.get(key_of(piece, text)):
                print("title", label, text, traits, sep="\t")


if __name__ == "__main__":
    main()
