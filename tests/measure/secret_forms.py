#!/usr/bin/env python3
"""Counts the leaks and the harm in a set of forms that somebody wrote without seeing the rules.

The set has a JSON object on each line: `secret` (true, or false for a look-alike), `text`, and perhaps the `command`
whose output that is or the `path` whose content it is. Slots and guillemets are those of secret_formats.
"""

import json
import re
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from scratch import parser
from secret_formats import fill
from secret_masking import imported, masked, strings

APART = "\0"


class Case(NamedTuple):
    is_secret: bool
    judged: str
    command: str
    path: str
    text: str


def filled(form: dict[str, Any], random: Random) -> Case:
    marked = fill(APART.join(form.get(part) or "" for part in ("command", "path", "text")), random)
    judged = marked[marked.index("«") + 1 : marked.rindex("»")]
    return Case(form["secret"], judged, *re.sub("[«»]", "", marked).split(APART))


def messages(case: Case) -> list[tuple[str, Any]]:
    """Each ends in one event."""
    if not case.command and not case.path:
        return [("user", f"Look: \n\n{case.text}")]
    name, arguments = ("Bash", {"command": case.command}) if case.command else ("Read", {"file_path": case.path})
    call = uuid.uuid4().hex
    return [
        ("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]),
        ("user", [{"type": "tool_result", "tool_use_id": call, "content": case.text}]),
    ]


def stored(program: Path, cases: list[Case]) -> list[str]:
    start = datetime.now(UTC) - timedelta(hours=2)
    with tempfile.TemporaryDirectory() as folder:
        for number, case in enumerate(cases):
            session = str(uuid.UUID(int=number // 100, version=4))
            origin = {"sessionId": session, "cwd": "/project", "timestamp": f"{start + timedelta(seconds=number)}"}
            with (Path(folder) / f"{session}.jsonl").open("a", encoding="utf-8") as transcript:
                for role, content in messages(case):
                    record = {"type": role, "uuid": str(uuid.uuid4()), "message": {"role": role, "content": content}}
                    print(json.dumps(record | origin), file=transcript)
        events = imported(program, Path(folder))
    return ["\n".join(strings(event)) for event in events]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("sets", type=Path, nargs="+")
    arguments.add_argument("--fillings", type=int, default=3, metavar="N", help="of each form, default 3")
    arguments.add_argument("--misses", action="store_true", help="print them; the set is then no longer unseen")
    options = arguments.parse_args()
    for path in options.sets:
        forms, random = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()], Random(1)
        cases = [filled(form, random) for form in forms for _ in range(options.fillings)]
        wrong: dict[bool, list[int]] = {True: [], False: []}
        # A lost event must not pass for a masked one.
        for number, (case, text) in enumerate(zip(cases, stored(options.daybook, cases), strict=True)):
            if masked(case.judged, text) if case.is_secret else case.judged.strip() in text:
                continue
            is_new_form = all(it // options.fillings != number // options.fillings for it in wrong[case.is_secret][-1:])
            wrong[case.is_secret].append(number)
            if options.misses and is_new_form:
                print("leaked" if case.is_secret else "harmed", repr(case.judged[:40]), repr(text[-400:]))
        for is_secret, name in ((True, "secrets leaked"), (False, "look-alikes harmed")):
            total = sum(case.is_secret == is_secret for case in cases)
            print(f"{path.name}: {len(wrong[is_secret]) / total:.1%} of {total // options.fillings} {name}")


if __name__ == "__main__":
    main()
