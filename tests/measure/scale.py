#!/usr/bin/env python3
"""Times hooks, search and `forget` at 100,000 and 1,000,000 observations, beside an earlier release. Needs GNU time.

The stores take about an hour and 10 GB to make, so they are kept.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

from history import History, words_of_replies
from scratch import Scratch, parser
from speed import report_hooks
from timing import measure


def some_observations(history: History, count: int) -> list[tuple[int, str]]:
    """Ids and indexed text, from all ages."""
    random, found = Random(2), dict[int, str]()
    with closing(sqlite3.connect(history.store.home / "data/daybook.db")) as database:
        first, last = database.execute(
            "SELECT min(id), max(id) FROM passages WHERE id % (1 << 46) >= 1 << 20"
        ).fetchone()
        while len(found) < count:
            sql = """SELECT memory_id, text FROM passages JOIN memories ON memories.id = memory_id
                     WHERE passages.id >= ? AND NOT is_minor AND record = 'observation' LIMIT 1"""
            found |= dict(database.execute(sql, [random.randrange(first, last)]))
    return list(found.items())


def report_reach(history: History) -> None:
    """A filter that every record passes has search read all passages of each word."""
    random, search = Random(3), ["--project", str(history.project), "search", "--limit", "5"]
    long_words = [word for word in history.words if len(word) > 4]
    for own, foreign in ((3, 0), (5, 0), (5, 1)):
        usual = whole = 0
        for wanted, text in some_observations(history, 100):
            words = random.sample([word for word in text.split() if len(word) > 4], own)
            query = " ".join(words + random.sample(long_words, foreign))
            usual += wanted in [row["id"] for row in history.store.json(*search, query)]
            whole += wanted in [row["id"] for row in history.store.json(*search, query, "--since", "2000-01-01")]
        print(f"  By {own} own words and {foreign} other: {usual} of 100, and {whole} from all passages", flush=True)


def read_into_cache(history: History) -> None:
    """So that no store is timed against the disk for having been made earlier than another."""
    for path in [history.store.home / "data/daybook.db", *history.project.rglob("*.txt")]:
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def report_forget(history: History) -> None:
    commands = [([history.store.program, "forget", str(id), "--yes"], b"") for id, _ in some_observations(history, 20)]
    print(f"  Forget one record  {measure(commands, history.store.env)}", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("earlier", type=Path, help="the program of an earlier release")
    arguments.add_argument("transcripts", type=Path, help="real sessions, whose words the history is made of")
    arguments.add_argument("keep", type=Path, help="the folder for the stores")
    options = arguments.parse_args()
    words = words_of_replies(options.transcripts)
    stores = [
        ("before", options.earlier, 100_000),
        ("small", options.daybook, 100_000),
        ("large", options.daybook, 10**6),
    ]
    for name, program, size in stores:
        store = Scratch(program, options.keep.resolve() / name)
        store.home.mkdir(parents=True, exist_ok=True)
        history = History(store, words)
        # Each run forgets a few.
        history.grow_to(size - size // 100)
        print(f"{name}: {size:,} observations", flush=True)
        read_into_cache(history)
        report_hooks(history)
        if name != "before":
            report_reach(history)
            report_forget(history)


if __name__ == "__main__":
    main()
