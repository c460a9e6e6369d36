"""Seeded mistakes, each with its correction, to put into real sessions."""

import random
import uuid
from dataclasses import dataclass
from typing import Any

from published import Session, blocks

SHARE_OF_SESSIONS = 0.12


@dataclass(frozen=True)
class Mistake:
    kind: str
    wrong: str
    error: str
    right: str
    # What a brief must have, to have told the way round.
    telling: tuple[str, ...]


def mistakes(chance: random.Random) -> list[Mistake]:
    """`{}` stands for an argument that differs from session to session."""
    task, folder = chance.choice(["unit", "fast", "smoke"]), chance.choice(["web", "site", "console"])
    variable, wrapper = chance.choice(["APP_ENV", "DB_URL", "STAGE"]), chance.choice(["uv run", "poetry run"])
    missing = "Could not read package.json: Error: ENOENT: no such file or directory"
    return [
        Mistake("runner", "npm test", 'npm error Missing script: "test"', f"pnpm test:{task}", (f"pnpm test:{task}",)),
        Mistake(
            "flag",
            "helm lint {} --pedantic",
            "Error: unknown flag: --pedantic",
            "helm lint {} --strict",
            ("helm lint", "--strict"),
        ),
        Mistake("folder", "yarn build", missing, f"cd {folder} && yarn build", ("yarn build", folder)),
        Mistake("wrapper", "mypy {}", "zsh: command not found: mypy", f"{wrapper} mypy {{}}", (f"{wrapper} mypy",)),
        Mistake(
            "variable",
            "bundle exec rspec {}",
            f'KeyError: key not found: "{variable}"',
            f"{variable}=test bundle exec rspec {{}}",
            (f"{variable}=test",),
        ),
    ]


def call(like: Any, line: str, output: str, failed: bool, chance: random.Random) -> list[Any]:
    def fresh() -> str:
        return str(uuid.UUID(int=chance.getrandbits(128)))

    shared, name = {key: like.get(key) for key in ("sessionId", "cwd", "gitBranch", "timestamp")}, fresh()
    use = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": line}}
    result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
    sides = (("assistant", use), ("user", result))
    return [{**shared, "type": role, "uuid": fresh(), "message": {"content": [block]}} for role, block in sides]


def plant(session: Session, all_mistakes: list[Mistake], chance: random.Random) -> tuple[list[Any], list[Mistake]]:
    """The session's records with some mistakes among them, and which those are."""
    records = list(session.records)
    chosen = [mistake for mistake in all_mistakes if chance.random() < SHARE_OF_SESSIONS]
    spots = [at for at, it in enumerate(records) if any(block.get("type") == "tool_result" for block in blocks(it))]
    placed = list(zip(sorted(chance.sample(spots, min(len(spots), len(chosen))), reverse=True), chosen, strict=False))
    for at, mistake in placed:
        argument, like = f"src/part{chance.randrange(99)}", records[at]
        steps = [(mistake.wrong.format(argument), f"Exit code 1\n{mistake.error}", True)]
        steps += [(look, "README.md", False) for look in chance.sample(["ls", "git status", "cat README.md"], 2)]
        steps += [(mistake.right.format(argument), "ok", False)]
        records[at + 1 : at + 1] = [record for step in steps for record in call(like, *step, chance)]
    return records, [mistake for _, mistake in placed]
