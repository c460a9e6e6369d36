#!/usr/bin/env python3
"""Times the team server's routes over HTTP as its database grows, in 200 projects.

Records are made up, with words as unevenly spread as real ones are, and are loaded straight into the database.
"""

import itertools
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

from cluster import Postgres, Team, ask
from scratch import parser

PROJECTS, WORDS_A_RECORD, DAYS = 200, 30, 730
DAY = 86_400_000
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprt" for vowel in "aou"]
# None has an ending that a stemmer would cut.
WORDS = ["".join(parts) + "k" for parts in itertools.product(SYLLABLES, repeat=3)]
# Zipf's law, without the commonest words, which are not indexed: the first is in a sixth of all records.
WEIGHTS = list(itertools.accumulate(1 / (rank + 20) for rank in range(len(WORDS))))


def content_of(random: Random) -> tuple[list[str], dict[str, Any]]:
    words = random.choices(WORDS, cum_weights=WEIGHTS, k=WORDS_A_RECORD)
    fields = [["title", " ".join(words[:8])], ["importance", "60"], ["lines", random.randbytes(150).hex()]]
    return words, {"text": " the ".join(words[8:]), "fields": fields}


def load(database: Postgres, numbers: range, random: Random) -> None:
    index = database.sql("SELECT pg_get_indexdef('records_by_words'::regclass)")
    database.sql("DROP INDEX records_by_words")
    copy = "COPY records (uid, project_id, change, sender, member, machine, session, id, at, content, words) FROM STDIN"
    with subprocess.Popen([database.programs / "psql", "-Xq", database.url, "-c", copy], stdin=subprocess.PIPE) as psql:
        assert psql.stdin
        for number in numbers:
            (words, content), project = content_of(random), 1 + number % PROJECTS
            at = int(time.time() * 1000) - random.randrange(DAYS * DAY)
            terms = f"era={at // (30 * DAY)}" + "".join(f" {word} {project}={word}" for word in words)
            names = [random.randbytes(8).hex(), project, 1 + number, "s", "dev", "m", number // 2000, number]
            psql.stdin.write("\t".join(map(str, [*names, at, json.dumps(content), terms])).encode() + b"\n")
    database.sql(f"{index}; UPDATE projects SET head = greatest(head, {numbers.stop}); VACUUM ANALYZE; CHECKPOINT")


def answer(url: str, route: str, token: str, body: Any) -> Any:
    status, text = ask(url, route, token, body)
    assert status == 200, text
    return json.loads(text)


def milliseconds(work: Callable[[int], object], times: int) -> list[float]:
    def timed(number: int) -> float:
        started = time.perf_counter()
        work(number)
        return (time.perf_counter() - started) * 1000

    return [timed(number) for number in range(times)]


def measure(url: str, everywhere: str, narrow: str) -> None:
    random = Random(1)
    questions = [random.choices(WORDS, cum_weights=WEIGHTS, k=random.randint(1, 5)) for _ in range(300)]

    def name(number: int) -> str:
        return f"git.example/team{number % PROJECTS // 5}/app{number % PROJECTS}"

    def pull(number: int, after: int = 2**62) -> Any:
        return answer(url, "/v1/pull", everywhere, {"project": name(number), "machine": "b", "after": after})

    def push(number: int) -> Any:
        common = {"session": random.randbytes(8).hex(), "at": int(time.time() * 1000)}
        records = [{**common, "id": str(id), "content": content_of(random)[1]} for id in range(10)]
        return answer(url, "/v1/push", everywhere, {"project": name(number), "machine": "a", "records": records})

    def search(token: str) -> Callable[[int], object]:
        return lambda number: answer(url, "/v1/search", token, {"query": " ".join(questions[number]), "limit": 20})

    routes: dict[str, Callable[[int], object]] = {
        "sync with nothing new": pull,
        "search of 200 projects": search(everywhere),
        "search of 5 projects": search(narrow),
        "pull of 500 records": lambda number: pull(number, 0),
        "push of 10 records": push,
    }
    for label, work in routes.items():
        milliseconds(work, 30)
        times = milliseconds(work, len(questions))
        with ThreadPoolExecutor(8) as pool:
            started = time.perf_counter()
            list(pool.map(work, range(len(questions))))
        rate, p95 = len(questions) / (time.perf_counter() - started), statistics.quantiles(times, n=20)[-1]
        print(f"  {label}: median {statistics.median(times):.1f} ms, p95 {p95:.1f} ms, {rate:.0f} a second", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        database = Postgres(Path(folder), "shared_buffers=1GB", "maintenance_work_mem=1GB", "max_wal_size=8GB")
        team = Team(options.daybook.resolve().with_name("daybook-server"), Path(folder), database)
        try:
            tokens = team.member("all", "*"), team.member("few", "git.example/team0/*")
            names = f"SELECT 'git.example/team' || n / 5 || '/app' || n FROM generate_series(0, {PROJECTS - 1}) AS n"
            database.sql(f"INSERT INTO projects (name) {names}")
            url, random = team.serve("--requests-per-minute", "1000000"), Random(0)
            for start, size in itertools.pairwise([0, *options.sizes]):
                load(database, range(start, size), random)
                disk = database.sql("SELECT pg_size_pretty(pg_total_relation_size('records'))")
                print(f"{size} records, {disk}", flush=True)
                measure(url, *tokens)
        finally:
            team.close()
            database.stop()


if __name__ == "__main__":
    main()
