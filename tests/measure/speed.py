#!/usr/bin/env python3
"""Times import and `save`, and then hooks and search as a project's memory grows. Needs GNU time and Chromium."""

import json
import secrets
import shutil
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mcp_speed
import serve_speed
from history import History, words_of_replies
from scratch import Scratch, parser, scratch
from timing import Timing, measure


def tool_call(length: int) -> dict[str, Any]:
    lines = (f"test orders::case_{secrets.token_hex(4)} ... ok (src/orders.rs:{line})" for line in range(length // 40))
    output = "\n".join([f"GITHUB_TOKEN=ghp_{secrets.token_hex(18)}", *lines])[:length]
    call = {"tool_name": "Bash", "tool_use_id": uuid.uuid4().hex, "tool_input": {"command": "cargo test"}}
    return {"hook_event_name": "PostToolUse", **call, "tool_response": {"stdout": output}}


def hooks(history: History, runs: int, event: Callable[[], dict[str, Any]]) -> Timing:
    common = {"session_id": str(uuid.uuid4()), "cwd": str(history.project)}
    payloads = (json.dumps({**common, **event()}).encode() for _ in range(runs))
    timing = measure((([history.store.program, "hook"], payload) for payload in payloads), history.store.env)
    history.store.run("process")
    return timing


def report_hooks(history: History) -> None:
    store = history.store
    stored = store.json("status")["tool_calls"]
    print(f"  Tool hook, 2 KB    {hooks(history, 500, lambda: tool_call(2048))}")
    print(f"  Tool hook, 100 KB  {hooks(history, 100, lambda: tool_call(102_400))}")
    if store.json("status")["tool_calls"] != stored + 600:
        raise SystemExit("not every event was stored")
    prompt, start = {"hook_event_name": "UserPromptSubmit"}, {"hook_event_name": "SessionStart", "source": "startup"}
    print(f"  Prompt hook        {hooks(history, 100, lambda: {**prompt, 'prompt': history.phrase(15)})}")
    print(f"  SessionStart       {hooks(history, 100, lambda: start)}")
    search = [store.program, "--project", str(history.project), "search"]
    searches = [([*search, history.phrase(5)], b"") for _ in range(200)]
    print(f"  Keyword search     {measure(searches, store.env)}")
    print(f"  The same again     {measure(searches, store.env)}")


def report(history: History, model: Path | None) -> None:
    report_hooks(history)
    print(f"  Keyword, in MCP    {mcp_speed.searches(history)}")
    print(f"  Keyword, by HTTP   {serve_speed.report(history)}")
    if model:
        print(f"  Hybrid, in MCP     {mcp_speed.hybrid_searches(history, model)}")


def report_import(program: Path, transcripts: Path) -> None:
    with scratch(program) as store:
        data = store.home / "data"
        store.run("doctor")

        def into_an_empty_store() -> Iterator[tuple[list[str], bytes]]:
            for _ in range(7):
                for file in data.glob("daybook.db*"):
                    file.unlink()
                shutil.rmtree(data / "trees", ignore_errors=True)
                yield [store.program, "import", "transcripts", str(transcripts.resolve())], b""

        print(f"Import and distil    {measure(into_an_empty_store(), store.env)}")
        size, calls = sum(file.stat().st_size for file in data.glob("daybook.db*")), store.json("status")["tool_calls"]
        print(f"On disk              {size / calls / 1000:.1f} MB for each 1,000 tool calls, with all else", flush=True)


def report_save(program: Path, words: list[str]) -> None:
    for observations in (370, 3700):
        with scratch(program) as store:
            history = History(store, words, folders=1)
            save = [store.program, "--project", str(history.project), "save"]
            history.grow_to(observations)
            store.run(*save[1:])
            size = (history.project / ".daybook/history.md").stat().st_size
            print(f"Save, {size:9,} B    {measure([(save, b'')] * 20, store.env)}", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("transcripts", type=Path, help="real sessions, whose words the history is made of")
    arguments.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000, 100_000], metavar="OBSERVATIONS")
    arguments.add_argument("--model", type=Path, metavar="DIR", help="an embedding model, to time hybrid search too")
    arguments.add_argument("--keep", type=Path, metavar="DIR", help="keep the store here, for the next run")
    options = arguments.parse_args()
    words = words_of_replies(options.transcripts)
    report_import(options.daybook, options.transcripts)
    report_save(options.daybook, words)
    with scratch(options.daybook) as temporary:
        store = Scratch(options.daybook, options.keep.resolve()) if options.keep else temporary
        store.home.mkdir(exist_ok=True)
        history = History(store, words)
        for size in sorted(options.sizes):
            history.grow_to(size)
            print(f"{size:,} observations", flush=True)
            report(history, options.model)


if __name__ == "__main__":
    main()
