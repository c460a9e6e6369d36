#!/usr/bin/env python3
"""Scores search on LoCoMo and on questions about real transcripts, through the real import and search."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from scratch import Scratch, parser, scratch

TUNED_ON = ("gitsync", "safecast")


@contextmanager
def store_of(program: Path, model: Path | None) -> Iterator[Scratch]:
    with scratch(program) as store:
        if model:
            store.run("semantic", "enable", "--from", model.resolve())
        yield store


def write_conversation(conversation: Any, folder: Path) -> None:
    """Each session becomes a transcript named by its number, with turns alternating user and assistant."""
    folder.mkdir()
    for session in conversation["sessions"]:
        start = datetime.strptime(session["date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        records = []
        for position, turn in enumerate(session["turns"]):
            role = ("user", "assistant")[position % 2]
            message = {"role": role, "content": [{"type": "text", "text": f"{turn['speaker']}: {turn['text']}"}]}
            record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": f"D{session['session']}", "cwd": "/chat"}
            time = (start + timedelta(seconds=position)).isoformat()
            records.append(json.dumps({**record, "timestamp": time, "message": message}) + "\n")
        (folder / f"{session['session']:03}.jsonl").write_text("".join(records), encoding="utf-8")


def locomo_ranks(store: Scratch, conversation: Any) -> list[int]:
    """For each question, how many sessions come before the first that holds evidence."""
    ranks = []
    for question in conversation["qa"]:
        rows = store.json("search", question["question"], "--all-projects", "--limit", "50")
        sessions = list(dict.fromkeys(row["session_id"] for row in rows))
        evidence = {turn.split(":")[0] for turn in question["evidence"]}
        ranks.append(next((rank for rank, session in enumerate(sessions) if session in evidence), 99))
    return ranks


def locomo(program: Path, model: Path | None, folder: Path) -> None:
    ranks = []
    for conversation in json.loads((folder / "dev.json").read_text(encoding="utf-8")):
        with store_of(program, model) as store:
            write_conversation(conversation, store.home / "chat")
            store.run("import", "transcripts", store.home / "chat")
            ranks += locomo_ranks(store, conversation)
    first, fifth = (100 * sum(rank < k for rank in ranks) / len(ranks) for k in (1, 5))
    print(f"LoCoMo, {len(ranks)} questions: hit@1 {first:.1f}, hit@5 {fifth:.1f}")


def score_questions(store: Scratch, questions: list[Any]) -> str:
    found, tokens = 0, []
    for question in questions:
        rows = store.json("search", question["question"], "--all-projects", "--limit", "5")
        records = store.json("get", "--source", *(str(row["id"]) for row in rows)) if rows else []
        tokens += [len(record["source"]) / 4 for record in records]
        sources = [record["source"] for record in records if record["session_id"] == question["session_id"]]
        found += any(answer in source for source in sources for answer in question["answer_contains"])
    return f"{found} of {len(questions)} in the top five, {sum(tokens) / len(tokens):.0f} tokens of source a result"


def transcripts(program: Path, model: Path | None, folder: Path) -> None:
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()]
    with store_of(program, model) as store:
        store.run("import", "transcripts", folder.resolve())
        print(f"Transcripts, all projects: {score_questions(store, questions)}")


def has_answer(source: str, question: Any) -> bool:
    """The phrase that answers is its project's text, so only its length and its hash are kept here."""
    length, wanted = question["answer_length"], question["answer_sha256"]
    stretches = (source[start : start + length].encode() for start in range(len(source) - length + 1))
    return any(hashlib.sha256(stretch).hexdigest().startswith(wanted) for stretch in stretches)


def rank_of_answer(store: Scratch, question: Any, most: int = 5) -> int | None:
    rows = store.json("search", question["question"], "--all-projects", "--limit", str(most))
    for rank, row in enumerate(rows):
        is_its_session = row["session_id"] == question["session"]
        if is_its_session and has_answer(store.json("get", "--source", str(row["id"]))[0]["source"], question):
            return rank
    return None


def histories(program: Path, model: Path | None, folder: Path) -> None:
    lines = Path(__file__).with_name("questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines]
    for project in dict.fromkeys(question["project"] for question in questions):
        with store_of(program, model) as store:
            store.run("import", "transcripts", (folder / project / "claude").resolve())
            ranks = [rank_of_answer(store, question) for question in questions if question["project"] == project]
        use = "tuned on" if project in TUNED_ON else "set aside"
        print(f"{project}, {use}: {len(ranks) - ranks.count(None)} of {len(ranks)} in the top five", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--locomo", type=Path, metavar="DIR", help="holds dev.json")
    arguments.add_argument("--transcripts", type=Path, metavar="DIR", help="holds transcripts and questions.jsonl")
    arguments.add_argument("--histories", type=Path, metavar="DIR", help="holds PROJECT/claude, from published.py")
    arguments.add_argument("--model", type=Path, metavar="DIR", help="an embedding model; without it, keywords alone")
    options = arguments.parse_args()
    if not (options.locomo or options.transcripts or options.histories):
        arguments.error("give --locomo, --transcripts or --histories")
    if options.transcripts:
        transcripts(options.daybook, options.model, options.transcripts)
    if options.histories:
        histories(options.daybook, options.model, options.histories)
    if options.locomo:
        locomo(options.daybook, options.model, options.locomo)


if __name__ == "__main__":
    main()
