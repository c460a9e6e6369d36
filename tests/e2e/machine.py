"""A scratch machine with the real client, a sample project and a scripted model."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

from mock_api import MockApi

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
TESTS = "python3 -B -m unittest discover -s tests"


def call(name, **arguments):
    return {"tools": [{"name": name, "input": arguments}]}


def say(text):
    return {"text": text}


def messages(request):
    return json.dumps(request["messages"], ensure_ascii=False)


def last_result(request):
    """What the latest tool call returned."""
    blocks = [block for message in request["messages"] for block in message["content"] if isinstance(block, dict)]
    return json.dumps([block for block in blocks if block["type"] == "tool_result"][-1]["content"], ensure_ascii=False)


class Machine(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve() / "my home"
        self.project, self.bin = self.home / "shop", self.home / "bin"
        self.data = self.home / ".local/share/daybook"
        shutil.copytree(HERE / "shop", self.project)
        self.bin.mkdir()
        (self.home / "tmp").mkdir(mode=0o700)
        (self.bin / "claude").symlink_to(Path(os.environ["CLAUDE_BIN"]).resolve())
        shutil.copy(os.environ["DAYBOOK_BIN"], self.bin / "daybook")
        self.api = MockApi()
        self.addCleanup(self.api.server_close)
        self.addCleanup(self.api.shutdown)
        self.addCleanup(self.await_quiet)
        self.env = {
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(self.home / "tmp")),
            "ANTHROPIC_API_KEY": "dummy-key",
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        self.execute("git", "init", "-q")

    def attempt(self, *command):
        return subprocess.run(
            command, cwd=self.project, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    def refusal(self, *command):
        done = self.attempt(*command)
        self.assertNotEqual(done.returncode, 0, done.stdout)
        return done.stderr

    def execute(self, *command):
        done = self.attempt(*command)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def status(self):
        self.execute("daybook", "process")
        return json.loads(self.execute("daybook", "status", "--json"))

    def processes(self):
        """Those that run a program from this machine's home."""
        found = []
        for link in Path("/proc").glob("[0-9]*/exe"):
            try:
                found += [link.parent.name] if link.readlink().is_relative_to(self.home.parent) else []
            except OSError:
                continue
        return found

    def await_quiet(self):
        deadline = time.monotonic() + 120
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(self.processes(), [])

    def session(self, *steps, allowed="Bash,Read,Edit,Write", arguments=(), refusal=None):
        """Runs one client. A step is a prompt followed by the model's turns. Returns the model's requests."""
        command = [self.bin / "claude", "-p", "--verbose", "--allowedTools", allowed, *arguments]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        command += ["--permission-mode", "default", "--permission-prompt-tool", "stdio"] if refusal else []
        self.api.requests, self.output = [], ""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=self.project, env=self.env, **pipes) as client:
            watchdog = threading.Timer(180, client.kill)
            watchdog.start()
            for prompt, *turns in steps:
                self.api.turns += turns
                message = {"type": "user", "message": {"role": "user", "content": prompt}}
                print(json.dumps(message), file=client.stdin, flush=True)
                for line in client.stdout:
                    self.output += line
                    event = json.loads(line)
                    if event.get("type") == "control_request":
                        denial = {"behavior": "deny", "message": refusal}
                        answer = {"subtype": "success", "request_id": event["request_id"], "response": denial}
                        print(
                            json.dumps({"type": "control_response", "response": answer}), file=client.stdin, flush=True
                        )
                    if event.get("type") == "result":
                        break
            self.output += client.communicate()[0]
            watchdog.cancel()
        self.assertEqual((client.returncode, self.api.turns), (0, []), self.output[-2000:])
        return self.api.requests

    def told(self, **options):
        """What the model gets with the first prompt of a new session."""
        return messages(self.session(["Hello", say("Hello.")], **options)[0])

    def fix_the_coupon_bug(self, first=()):
        cart = str(self.project / "cart.py")
        old = "subtotal(items) + SHIPPING\n    return amount - amount * discount_percent // 100"
        new = "subtotal(items)\n    return amount - amount * discount_percent // 100 + SHIPPING"
        reply = "Fixed. Coupons now discount the subtotal before shipping is added.\n\nNext step: refund past orders."
        step = [
            "Customers with a coupon are charged too little. Find out why and fix it.",
            call("Bash", command=TESTS, description="Run the tests"),
            call("Read", file_path=cart),
            *first,
            call("Edit", file_path=cart, old_string=old, new_string=new),
            call("Bash", command=TESTS, description="Run the tests"),
            say(reply),
        ]
        self.session(step)

    def assert_knows_the_fix(self, text):
        self.assertIn("Coupons now discount the subtotal before shipping is added", text)
        self.assertIn("Open: Refund past orders", text)
