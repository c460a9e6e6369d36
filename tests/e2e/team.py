"""A scratch machine beside a team's server, and lighter ones for its teammates."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from machine import REPOSITORY, Machine

sys.path.append(str(REPOSITORY / "tests/measure"))
from cluster import Postgres, Team, ask

SHOP, SECRET = "git.example/acme/shop", "git.example/board/merger"


def record(id, title, at=1_790_000_000_000, **fields):
    content = {"text": "", "fields": [["title", title], ["importance", "80"], *fields.items()]}
    return {"session": "s", "id": id, "at": at, "content": content}


class Teammate:
    def __init__(self, folder, token, project=SHOP, cache=None):
        self.project, self.data = folder / "shop", folder / "data"
        self.project.mkdir(parents=True)
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "DAYBOOK_HOME": str(self.data),
            "DAYBOOK_TOKEN": token,
        }
        for arguments in (["init", "-q"], ["remote", "add", "origin", f"https://{project}.git"]):
            subprocess.run(["git", *arguments], cwd=self.project, env=self.env, check=True)
        if cache:
            self.data.mkdir(mode=0o700)
            shutil.copytree(cache, self.data / "cache", copy_function=os.link)

    def attempt(self, *arguments, given=""):
        command = [os.environ["DAYBOOK_BIN"], *map(str, arguments)]
        return subprocess.run(command, cwd=self.project, env=self.env, input=given, capture_output=True, text=True)

    def run(self, *arguments, given=""):
        done = self.attempt(*arguments, given=given)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.run("--json", *arguments))

    def titles(self):
        return sorted(row["title"] for row in self.json("list", "--limit", 1000))

    def has_on_disk(self, text):
        return any(text.encode() in file.read_bytes() for file in self.data.rglob("*") if file.is_file())


class WithServer(Machine):
    def setUp(self):
        super().setUp()
        self.folder = self.home.parent
        self.database = Postgres(self.folder)
        self.addCleanup(self.database.stop)
        self.team = Team(Path(os.environ["DAYBOOK_BIN"]).with_name("daybook-server"), self.folder, self.database)
        self.addCleanup(self.team.close)

    def teammate(self, name, *options, pattern="git.example/acme/*", project=SHOP):
        token, cache = self.team.member(name, pattern, *options), self.folder / "server/cache"
        return Teammate(self.folder / name, token, project, cache if cache.exists() else None)

    def push(self, url, token, project, *records):
        status, answer = ask(url, "/v1/push", token, {"project": project, "machine": "m", "records": records})
        self.assertEqual(status, 200, answer)

    def dump(self):
        return self.database.client("pg_dump")
