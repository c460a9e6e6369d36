#!/usr/bin/env python3
"""Kills, locks, starves and damages Daybook while hooks write, and checks that no event is lost or doubled.

An event is acknowledged when its hook exits 0. Needs Linux: disks are filled in a mount namespace of its own.
"""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from ledger import Ledger
from pairs import Pairs
from scratch import Scratch, parser, scratch

WRITERS = 16
INSIDE = "DAYBOOK_FAULTS_ISOLATED"


class Suite:
    def __init__(self, store: Scratch, seed: int) -> None:
        self.store, self.dice, self.ledgers = store, random.Random(seed), list[Ledger]()
        store.run("doctor")

    def machine(self, home: Path | None = None) -> Ledger:
        """With no store yet, and with the components compiled."""
        home = home or self.store.home / str(len(self.ledgers))
        shutil.copytree(self.store.home / "data/cache", home / "data/cache")
        (home / "data/config.toml").write_text("process.background = false\n")
        self.ledgers.append(Ledger(Scratch(Path(self.store.program), home), self.store.home / "transcripts"))
        return self.ledgers[-1]

    def writers_and_kills(self, events: int, kills: int) -> None:
        ledger = self.machine()
        imported = [ledger.transcribe(20) for _ in range(max(events // 400, 3))]

        def write(seed: float) -> None:
            dice, longest = random.Random(seed), 0.02
            for _ in range(events // WRITERS + 1):
                while dice.random() < kills / events and not ledger.hook(seed, kill_after=dice.uniform(0, longest)):
                    pass
                started = time.monotonic()
                ledger.hook(seed)
                longest = time.monotonic() - started

        with ThreadPoolExecutor(WRITERS) as pool:
            writers = [pool.submit(write, self.dice.random()) for _ in range(WRITERS)]
            commands = [["process"], ["rebuild"], *(["import", "transcripts", str(path)] for path in imported[:2])]
            while not all(writer.done() for writer in writers) or ledger.kills["other"] < kills // 3:
                commands[-1][-1] = str(self.dice.choice(imported))
                ledger.run(self.dice.choice(commands), kill_after=self.dice.expovariate(4))
            for writer in writers:
                writer.result()
        ledger.settle()

    def kills_in_migration(self, kills: int) -> None:
        for _ in range(kills):
            ledger = self.machine()
            ledger.run(["status"], kill_after=self.dice.uniform(0.001, 0.012))
            ledger.hook("first")
            ledger.check()
            shutil.rmtree(ledger.store.home)

    def held_lock(self, seconds: float) -> None:
        ledger = self.machine()
        ledger.hook("before")
        with closing(sqlite3.connect(ledger.database, isolation_level=None)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                ledger.hook("locked")
        ledger.check()

    def damage_and_kills_in_repair(self, kills: int) -> None:
        ledger = self.machine()
        for _ in range(kills):
            ledger.hook("sound")
            with closing(sqlite3.connect(ledger.database)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            with ledger.database.open("r+b") as file:
                file.write(self.dice.randbytes(100))
            ledger.hook("damaged")
            ledger.run(["repair"], kill_after=self.dice.uniform(0.002, 0.06))
            ledger.hook("half repaired")
            ledger.check()

    def unwritable(self, spoil: Callable[[Path], object], mend: Callable[[Path], object]) -> None:
        """What can be written nowhere is recovered from its transcript."""
        disk = self.store.home / f"disk-{len(self.ledgers)}"
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], check=True)
        try:
            ledger = self.machine(disk)
            ledger.hook("before")
            spoil(disk)
            ledger.check_export()
            ledger.transcribe(50, with_hooks=True)
            mend(disk)
            ledger.hook("after")
            ledger.settle()
        finally:
            subprocess.run(["umount", disk], check=True)


def fill(disk: Path) -> None:
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(64 << 20))


def remount(mode: str) -> Callable[[Path], object]:
    return lambda disk: subprocess.run(["mount", "-o", f"remount,{mode}", disk], check=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--events", type=int, default=10_000)
    arguments.add_argument("--kills", type=int, default=500)
    arguments.add_argument("--lock", type=float, default=30, metavar="SECONDS")
    arguments.add_argument("--rounds", type=int, default=5, help="of every pair of commands")
    arguments.add_argument("--sessions", type=int, default=8, help="that are live beside those pairs")
    arguments.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    if INSIDE not in os.environ:
        flags = ["--mount"] if os.geteuid() == 0 else ["--mount", "--map-root-user"]
        os.execvpe("unshare", ["unshare", *flags, sys.executable, "-B", *sys.argv], {**os.environ, INSIDE: "1"})
    with scratch(options.daybook) as store:
        suite = Suite(store, options.seed)
        suite.writers_and_kills(options.events, options.kills)
        suite.kills_in_migration(options.kills // 5)
        suite.damage_and_kills_in_repair(options.kills // 10)
        Pairs(suite.machine(), suite.dice, options.sessions).run(options.rounds)
        suite.held_lock(options.lock)
        suite.unwritable(fill, lambda disk: (disk / "filler").unlink())
        suite.unwritable(remount("ro"), remount("rw"))
    events = sum(len(ledger.acknowledged) for ledger in suite.ledgers)
    hooks, others = (sum(ledger.kills[sort] for ledger in suite.ledgers) for sort in ("hook", "other"))
    print(f"{events} events, each stored once, through {hooks} kills of hooks and {others} of other commands")


if __name__ == "__main__":
    main()
