#!/usr/bin/env python3
"""Times each agent's hooks on the same work, in turn, against one store."""

import json
import secrets
import statistics
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from history import History, words_of_replies
from scratch import parser, scratch
from speed import tool_call
from timing import run_once

Payload = dict[str, Any]
COMMAND = {"command": "cargo test"}


def claude(moment: str, text: str, _: Path) -> Payload:
    if moment == "tool":
        return tool_call(0) | {"tool_response": {"stdout": text}}
    return {"hook_event_name": "SessionStart" if moment == "start" else "UserPromptSubmit", "prompt": text}


def codex(moment: str, text: str, transcript: Path) -> Payload:
    """Its hook reads the call's outcome from the rollout, so that is written first."""
    payload = claude(moment, text, transcript) | {"tool_response": text, "transcript_path": str(transcript)}
    item = {"type": "CommandExecution", "id": payload.get("tool_use_id"), "exit_code": 0, "aggregated_output": text}
    with transcript.open("a") as rollout:
        print(json.dumps({"type": "event_msg", "payload": {"item": item | COMMAND}}), file=rollout)
    return payload


def gemini(moment: str, text: str, _: Path) -> Payload:
    name = {"start": "SessionStart", "prompt": "BeforeAgent", "tool": "AfterTool"}[moment]
    answer = {"llmContent": f"Output: {text}\nProcess Group PGID: 1", "returnDisplay": text}
    call = {"tool_name": "run_shell_command", "tool_input": COMMAND, "tool_response": answer}
    return {"hook_event_name": name, **(call if moment == "tool" else {"prompt": text})}


def opencode(moment: str, text: str, _: Path) -> Payload:
    state = {"status": "completed", "input": COMMAND, "output": text, "metadata": {"output": text, "exit": 0}}
    call = {"type": "tool", "tool": "bash", "callID": secrets.token_hex(12), "state": state}
    return {"event": moment, "parts": [call if moment == "tool" else {"type": "text", "text": text}]}


AGENTS: list[Callable[[str, str, Path], Payload]] = [claude, codex, gemini, opencode]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("transcripts", type=Path, help="real sessions, whose words the history is made of")
    arguments.add_argument("--observations", type=int, default=10_000)
    options = arguments.parse_args()
    with scratch(options.daybook) as store:
        history = History(store, words_of_replies(options.transcripts), folders=20)
        history.grow_to(options.observations)
        store.run("config", "set", "process.background", "false")
        for moment, runs in [("start", 150), ("prompt", 200), ("tool", 400)]:
            times: dict[str, list[float]] = {agent.__name__: [] for agent in AGENTS}
            sessions, folder = {name: str(uuid.uuid4()) for name in times}, str(history.project)
            for run in range(runs):
                text = tool_call(2048)["tool_response"]["stdout"] if moment == "tool" else history.phrase(15)
                for agent in AGENTS[run % len(AGENTS) :] + AGENTS[: run % len(AGENTS)]:
                    name, payload = agent.__name__, agent(moment, text, store.home / "rollout.jsonl")
                    payload |= {"session_id": sessions[name], "session": sessions[name]}
                    payload |= {"cwd": folder, "directory": folder}
                    command = [store.program, "hook", "--agent", name]
                    times[name].append(run_once(command, store.env, json.dumps(payload).encode()))
            base = statistics.median(times["claude"])
            shares = (f"{name} {statistics.median(own) / base:.2f}" for name, own in times.items())
            print(f"{moment:7}{base:5.1f} ms: {', '.join(shares)}", flush=True)
        print(f"Tool calls stored: {store.json('status')['tool_calls']}")


if __name__ == "__main__":
    main()
