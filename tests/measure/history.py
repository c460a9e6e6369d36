"""A made-up history of any size in a repository of 500 files a folder, from the words of real replies."""

import json
import random
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from oracle import git
from scratch import Scratch

TURNS_PER_SESSION = 20


def words_of_replies(transcripts: Path) -> list[str]:
    """With repeats, so that a word is drawn as often as it is used."""
    words = []
    for path in sorted(transcripts.rglob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            record = json.loads(line) if '"assistant"' in line else {}
            if record.get("type") == "assistant":
                for block in record["message"]["content"]:
                    words += [word for word in block.get("text", "").split() if word.isalnum() and word.isascii()]
    return words


class History:
    def __init__(self, store: Scratch, words: list[str], folders: int = 100) -> None:
        self.store, self.words, self.folders, self.random = store, words, folders, random.Random(1)
        self.project = store.home / "shop"
        if not self.project.exists():
            for folder in range(folders):
                (self.project / f"src/{folder}").mkdir(parents=True)
                for file in range(500):
                    (self.project / f"src/{folder}/{file}.txt").write_text(
                        "".join(f"{self.phrase(8)}\n" for _ in range(60))
                    )
            git(self.project, "init")
            self.commit()

    def commit(self) -> None:
        git(self.project, "add", "--all")
        git(self.project, "-c", "gc.auto=0", "commit", "--quiet", "--message", "Work")

    def phrase(self, length: int) -> str:
        return " ".join(self.random.choices(self.words, k=length))

    def turn(self) -> list[tuple[str, Any]]:
        """A 15-word prompt, one edit and a 70-word reply."""
        call = f"toolu_{uuid.uuid4().hex}"
        file = self.project / f"src/{self.random.randrange(self.folders)}/{self.random.randrange(500)}.txt"
        # Most edits stay in the code; one in five takes the place of the file's last.
        *kept, last = file.read_text().splitlines(keepends=True)
        new = self.phrase(8) + "\n"
        new = new if self.random.random() < 0.2 else last + new
        file.write_text("".join(kept) + new)
        edit = {"file_path": str(file), "old_string": last, "new_string": new}
        return [
            ("user", f"Implement {self.phrase(14)}"),
            ("assistant", [{"type": "tool_use", "id": call, "name": "Edit", "input": edit}]),
            ("user", [{"type": "tool_result", "tool_use_id": call, "content": ""}]),
            ("assistant", [{"type": "text", "text": "Added " + ". ".join(self.phrase(10) for _ in range(7))}]),
        ]

    def write_session(self, number: int, folder: Path) -> None:
        session, start = str(uuid.uuid4()), datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=number)
        messages = [message for _ in range(TURNS_PER_SESSION) for message in self.turn()]
        with (folder / f"{session}.jsonl").open("w", encoding="utf-8") as file:
            for position, (role, content) in enumerate(messages):
                record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": session, "cwd": str(self.project)}
                time = (start + timedelta(seconds=30 * position)).isoformat()
                print(json.dumps({**record, "timestamp": time, "message": {"content": content}}), file=file)

    def grow_to(self, observations: int) -> None:
        """Through the real import."""
        while (status := self.store.json("status"))["observations"] < observations:
            self.random.seed(status["sessions"])
            folder = self.store.home / f"transcripts-{status['sessions']}"
            folder.mkdir()
            for number in range((observations - status["observations"]) // TURNS_PER_SESSION + 1):
                self.write_session(status["sessions"] + number, folder)
            self.commit()
            self.store.run("import", "transcripts", folder)
