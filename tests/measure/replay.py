#!/usr/bin/env python3
"""Replays a project's published sessions, oldest first, and scores the brief that each would have begun with.

forewarned  of the failures that two earlier sessions had and got round, the share whose way round was in the brief
commands    of the build, test and lint commands that a session and five earlier ones used, the share in the brief
handover    of the sessions that continue a branch, the share told of that branch's last session
"""

import json
import random
import re
import statistics
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import planting
from published import Session
from replay_oracle import jobs, names, stumbles
from replay_samples import Samples
from scratch import Scratch, parser, scratch

MAIN_LINES = ("main", "master", "HEAD", "")


class Clone:
    def __init__(self, store: Scratch, source: Path) -> None:
        self.folder, self.env = store.home / "project", store.env
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", source, self.folder], check=True)
        media = (f"!*.{kind}" for kind in ("png", "jpg", "jpeg", "gif", "mp4", "mov", "pdf", "zip", "gz"))
        self.git("sparse-checkout", "set", "--no-cone", "/*", *media)
        self.main = self.git("rev-parse", "HEAD")

    def git(self, *arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=self.folder, env=self.env, capture_output=True, check=False)
        return done.stdout.decode().strip() if done.returncode == 0 else ""

    def rewind(self, session: Session) -> None:
        """To the session's branch if its commits exist, else to the main line of that time under the branch's name."""
        lines = (f"origin/{session.branch}", self.main)
        commits = [self.git("rev-list", "-1", "--first-parent", f"--before={session.start}", it, "--") for it in lines]
        first = self.git("rev-list", "--max-parents=0", self.main).split()[-1]
        branch = "main" if session.branch in MAIN_LINES else session.branch
        self.git("checkout", "-qf", "--detach", next(filter(None, commits), first))
        for old in self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split():
            if old.startswith(f"{branch}/") or branch.startswith(f"{old}/"):
                self.git("branch", "-D", old)
        self.git("checkout", "-qB", branch)


class Score:
    def __init__(self) -> None:
        self.results: dict[str, list[bool]] = defaultdict(list)
        self.misses: list[str] = []
        self.tokens: list[float] = []
        self.seen: Counter[Any] = Counter()
        self.last_on: dict[str, tuple[str, str]] = {}

    def note(self, measure: str, what: object, is_told: bool) -> None:
        self.results[measure].append(is_told)
        self.misses += [] if is_told else [f"{len(self.tokens)} {measure}: {what}"]

    def add(self, session: Session, planted: list[planting.Mistake], brief: str, handed_over: list[str]) -> None:
        self.tokens.append(len(brief) / 4)
        runs = session.runs()
        used, stumbled = jobs(runs), stumbles(runs)
        for job in (job for job in sorted(used) if self.seen[job] >= 5):
            self.note("commands", job, names(brief, job))
        for stumble in (it for it in stumbled if self.seen[it] >= 2):
            self.note(
                "forewarned", stumble, any(stumble.program in it and stumble.word in it for it in brief.split("\n"))
            )
        for mistake in (it for it in planted if self.seen[it] >= 2):
            is_told = any(all(part in line for part in mistake.telling) for line in brief.split("\n"))
            self.note("forewarned, planted", mistake.kind, is_told)
        if session.branch not in MAIN_LINES and session.branch in self.last_on:
            _, last = self.last_on[session.branch]
            self.note("handover", f"{last} on {session.branch}", last in handed_over)
        self.seen.update([*used, *planted, *(stumble for stumble, got_round in stumbled.items() if got_round)])
        for branch, time in session.last_work().items():
            self.last_on[branch] = max(self.last_on.get(branch, ("", "")), (time, session.id))

    def report(self) -> None:
        for measure in ("forewarned", "forewarned, planted", "commands", "handover"):
            told = self.results[measure]
            print(f"{measure:20} {sum(told)} of {len(told)}" + (f" ({sum(told) / len(told):.0%})" if told else ""))
        print(f"{'tokens':20} median {statistics.median(self.tokens):.0f}, most {max(self.tokens):.0f}")


def brief_at(store: Scratch, folder: Path) -> str:
    event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "next", "cwd": str(folder)}
    done = subprocess.run(
        [store.program, "hook"], env=store.env, input=json.dumps(event).encode(), capture_output=True, check=True
    )
    return str(json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", ""))


def sessions_handed_over(store: Scratch, brief: str) -> list[str]:
    """A handover names its session's summary at the end of a bracket, as in `(Tue, #41):`."""
    ids = re.findall(r"#(\d+)\):", brief)
    return [record["session_id"] for record in store.json("get", *ids)] if ids else []


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("repository", type=Path, help="a copy of the project's repository")
    arguments.add_argument("sessions", type=Path, help="a folder of its Claude Code transcripts")
    arguments.add_argument("--plant", type=int, metavar="SEED", help="put recurring mistakes into the sessions")
    arguments.add_argument(
        "--keep", type=Path, metavar="DIR", help="write each brief, the misses and the samples there"
    )
    arguments.add_argument("--hints", action="store_true", help="also send each session through the hooks")
    options = arguments.parse_args()
    chance, score = random.Random(options.plant), Score()
    mistakes = [] if options.plant is None else planting.mistakes(chance)
    starts = sorted((Session(path).start, path) for path in options.sessions.glob("*.jsonl"))
    with scratch(options.daybook) as store:
        store.run("config", "set", "process.background", "false")
        for kind in ("errors", "files", "prompts"):
            store.run("config", "set", f"hints.{kind}", "true")
        clone = Clone(store, options.repository)
        samples = Samples(store, clone.folder)
        for number, session in enumerate((Session(path) for start, path in starts if start), 1):
            clone.rewind(session)
            brief = brief_at(store, clone.folder)
            records, planted = planting.plant(session, mistakes, chance)
            score.add(session, planted, brief, sessions_handed_over(store, brief))
            copy, text = store.home / session.path.name, "".join(json.dumps(it) + "\n" for it in records)
            copy.write_text(text.replace(session.folder or "\0", str(clone.folder)))
            if options.hints:
                samples.add_hints(session, Session(copy).records)
            store.run("import", "transcripts", copy)
            copy.unlink()
            if options.keep:
                samples.add_rows(brief)
                samples.add_session(session)
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / f"{number:03}-{session.id[:8]}.txt").write_text(brief)
        if options.keep:
            samples.add_rows(brief_at(store, clone.folder))
            samples.report(options.keep)
            (options.keep / "misses.txt").write_text("\n".join(score.misses))
            store.run("backup", options.keep.resolve())
    score.report()


if __name__ == "__main__":
    main()
