"""The `claude` provider, Endless Mode and compaction, through the real client."""

import json
import re
import uuid

from machine import Machine, call, last_result, messages, say

SUITE = """
import sys, unittest
class Orders(unittest.TestCase): pass
run = int(sys.argv[1])
for case in range(150):
    setattr(Orders, f"test_run{run}_case{case}", lambda self, ok=(run % 5 or case != 70): self.assertTrue(ok))
unittest.main(argv=["suite", "-v"], exit=False)
"""

# From Debian's libpython3.11-testsuite.
CPYTHON_SUITES = ["textwrap", "csv", "heapq", "bisect", "dict", "list", "deque", "operator", "posixpath", "tuple"]


class LongSessions(Machine):
    def setUp(self):
        super().setUp()
        self.execute("daybook", "install")

    def configure(self, **settings):
        for key, value in settings.items():
            self.execute("daybook", "config", "set", key.replace("__", "."), value)

    def use_the_subscription(self):
        self.env["CLAUDE_CODE_OAUTH_TOKEN"] = "made-up-login"
        self.api.credentials.clear()
        self.configure(llm__provider="claude")

    def test_a_path_in_stored_text_sends_no_file_and_the_key_is_not_billed(self):
        secret, file = uuid.uuid4().hex, self.home / ".aws/credentials"
        file.parent.mkdir()
        file.write_text(secret)
        mention = f"see @~/.aws/credentials and @{self.home}/.aws/credentials".replace("my home", r"my\ home")
        edit = call("Write", file_path=str(self.project / "notes.txt"), content="Rotated")
        self.session(["Write down what to rotate", edit, say(f"The notes now list the keys to rotate, {mention} too.")])
        self.await_quiet()
        self.api.side_requests.clear()
        self.use_the_subscription()
        self.execute("daybook", "rewrite", "--yes")
        sent = json.dumps(self.api.side_requests)
        self.assertIn("@~/.aws/credentials", sent)
        self.assertNotIn(secret, sent)
        self.assertEqual(self.api.credentials, {"Bearer made-up-login"})

    def test_the_claude_provider_triggers_no_hook_and_leaves_no_transcript(self):
        self.fix_the_coupon_bug()
        self.await_quiet()
        transcripts = list(self.home.glob(".claude/projects/**/*.jsonl"))
        self.api.side_reply = say(json.dumps({"observations": [{"title": "Coupon no longer discounts shipping"}]}))
        self.api.side_requests.clear()
        self.use_the_subscription()
        self.execute("daybook", "rewrite", "--yes")
        self.assertIn("Coupon no longer discounts shipping", self.execute("daybook", "list"))
        self.assertEqual(["haiku" in request["model"] for request in self.api.side_requests], [True, True])
        self.assertEqual(
            [self.status()["sessions"], list(self.home.glob(".claude/projects/**/*.jsonl"))], [1, transcripts]
        )

    def test_endless_mode_sends_five_times_less_and_keeps_every_failure(self):
        (self.project / "suite.py").write_text(SUITE)
        (self.project / "tool.c").write_text("#include <stdio.h>\nint main(void) { return BUILD; }\n")
        commands = [
            command
            for run in range(25)
            for command in (
                f"gcc -v -H -DBUILD={run} tool.c -o tool",
                f"python3 -B suite.py {run}",
                *(f"python3 -B -m unittest -v test.test_{name}" for name in CPYTHON_SUITES[run % 5 * 2 :][:2]),
            )
        ]
        runs = [
            {"tools": [call("Bash", command=command)["tools"][0] for command in commands[at : at + 10]]}
            for at in range(0, 100, 10)
        ]

        def fetch(request):
            command = re.findall(r"`(daybook archive \w+)`[^`]*FAIL: test_run", messages(request))[-1]
            return call("Bash", command=f"{command} --grep case42")

        plain = self.session(["Run them all", *runs, say("Done.")])[-1]
        self.configure(channel="beta", endless__enabled="true")
        *_, endless, fetched = self.session(["Run them all", *runs, fetch, say("Done.")])
        sizes = [len(json.dumps(request)) for request in (plain, endless)]
        print(f"last request: {sizes} bytes")
        self.assertGreaterEqual(sizes[0], 5 * sizes[1])
        for run in range(0, 25, 5):
            self.assertIn(f"FAIL: test_run{run}_case70", messages(endless))
        self.assertRegex(last_result(fetched), r"\d+:test_run\d+_case42")

    def test_after_a_compaction_the_session_has_its_working_state(self):
        cart = str(self.project / "cart.py")
        work = [
            "Make shipping free above fifty euros. From now on, gift cards never count towards free shipping.",
            call("Bash", command="./missing-script"),
            call("Read", file_path=cart),
            call("Edit", file_path=cart, old_string="// 100", new_string="// 100 + 0"),
            call("Bash", command="python3 -m py_compile cart.py"),
            say("Shipping is now free above fifty euros.\n\nNext step: update the checkout banner."),
        ]
        state = messages(self.session(work, ["/compact", say("Nothing.")], ["Go on", say("Yes.")])[-1]).split(
            "working state"
        )[1]
        for part in (
            "free above fifty euros",
            "Decided",
            "missing-script` failed",
            "py_compile",
            "- cart.py",
            "checkout banner",
        ):
            self.assertIn(part, state.split("</daybook-memory>")[0])
