"""What a brief should have said, by counting alone. It shares nothing with the product."""

import re
from collections import defaultdict
from dataclasses import dataclass

from published import Run

TASK = r"(?:test|lint|build|check|fmt|format|typecheck|vet|clippy)[\w:-]*"
JOB = re.compile(
    rf"(?:^|&& |; |\n)(?:\w+=\S+ )*((?:(?:mise|npm|pnpm|yarn|bun) run|npm|pnpm|yarn|bun|go|cargo|make|just) {TASK}"
    r"|(?:uv run |poetry run |python3? -m |npx )?(?:pytest|ruff \w+|mypy|tsc|eslint|vitest|jest)|golangci-lint run)\b"
)
MISUSE = re.compile(
    r"unknown (?:flag|option|command|shorthand)|unrecognized (?:argument|option)|invalid option|command not found"
    r"|missing script|no task |flag provided but not defined",
    re.IGNORECASE,
)
# A way round comes within this many commands.
SOON = 5


def jobs(runs: list[Run]) -> set[str]:
    return {job for run in runs for job in JOB.findall(run.line.split("<<")[0])}


def names(brief: str, words: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(words)}(?![\w:-])", brief) is not None


@dataclass(frozen=True)
class Stumble:
    """A program, and the word that its error was about."""

    program: str
    word: str


def stumbles(runs: list[Run]) -> dict[Stumble, bool]:
    """Each misuse of a command, and whether the same command then worked without that word."""
    found: dict[Stumble, bool] = defaultdict(bool)
    for position, run in enumerate(runs):
        complaint = next((line for line in run.output.splitlines()[:5] if MISUSE.search(line)), "")
        for step in re.split(r"&&|\|\||[;|]", run.line) if run.failed and complaint else []:
            words = step.split()
            if word := next((word for word in words[1:] if len(word) > 2 and names(complaint, word)), ""):
                program = " ".join(words[: min(2, words.index(word))])
                later = (it for it in runs[position + 1 : position + 1 + SOON] if not it.failed)
                found[Stumble(program, word)] |= any(program in it.line and word not in it.line for it in later)
    return found
