"""One memory for the real Codex, Gemini CLI and OpenCode, beside the real Claude Code."""

import json
import secrets

from machine import TESTS, Machine, call, say
from other_clients import Codex, Gemini, OpenCode
from other_models import OtherModels

FIXED = "Coupons now discount the subtotal before shipping is added"
COUNTED = ("sessions", "prompts", "tool_calls", "observations", "summaries")


class Agents(Machine):
    def setUp(self):
        super().setUp()
        self.models = OtherModels()
        self.addCleanup(self.models.server_close)
        self.addCleanup(self.models.shutdown)
        self.execute("git", "add", ".")
        self.execute("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")

    def talk(self, client, prompt, *turns):
        """Returns the model's requests."""
        self.models.turns, self.models.requests = list(turns), []
        self.assertIn(turns[-1]["text"].split("\n")[0], self.execute(*client.command(prompt)))
        self.assertEqual(self.models.turns, [])
        return self.models.requests

    def json(self, *arguments):
        return json.loads(self.execute("daybook", "--json", *arguments))

    def health(self, client):
        (check,) = [it for it in self.json("doctor") if it["name"] == client.name]
        return f"{check['verdict']}: {check['detail']}"

    def contents(self):
        """The counts, and every event's kind, outcome and text."""
        counts = {key: value for key, value in self.status().items() if key in COUNTED}
        lines = [json.loads(line) for line in self.execute("daybook", "export").splitlines()]
        kept = [it for it in lines if it["type"] == "event" and it["content"] and it["kind"] != "title"]
        return counts, [
            (it["kind"], dict(it["content"]["fields"]).get("outcome"), it["content"]["text"]) for it in kept
        ]

    def test_what_one_agent_learns_reaches_the_others(self):
        codex, gemini, opencode = [kind(self, self.models.url) for kind in (Codex, Gemini, OpenCode)]
        self.execute("daybook", "install")
        codex.approve()
        rules = ["Never edit gen/ by hand.", "From now on, always store prices as integer cents."]
        self.session([rules[0], say("Understood.")])
        self.talk(
            codex, "Coupons are charged wrongly. Fix it.", codex.run(TESTS), codex.fix(), codex.run(TESTS), say(FIXED)
        )
        wrong = opencode.run(TESTS.replace("python3", "python2"))
        for client, prompt, *turns in [(gemini, rules[1]), (opencode, "Run the tests", wrong, opencode.run(TESTS))]:
            first, *_ = self.talk(client, prompt, *turns, say("Done."))
            self.assertIn(rules[0], first)
            self.assertIn(f"{FIXED} ✓", first)
        for request in (self.told(), self.talk(codex, "Hello", say("Hello."))[0]):
            self.assertIn(rules[1], request)
            self.assertIn("use `python3 -B -m unittest`", request)
        self.assertEqual([row["title"] for row in self.json("search", "coupons", "--agent", "codex")][:1], [FIXED])
        self.assertEqual(self.json("search", "coupons", "--agent", "claude,gemini,opencode"), [])

    def goes_through_its_life(self, kind):
        client, secret, private = kind(self, self.models.url), secrets.token_hex(16), secrets.token_hex(8)
        self.assertIn("daybook install", self.health(client))
        printed = self.execute("daybook", "install", "--agent", client.name)
        self.assertFalse((self.home / ".claude/settings.json").exists())
        if kind is Codex:
            self.assertIn("/hooks", printed)
            self.assertIn("not approved", self.health(client))
        client.approve()
        self.assertIn("never fired", self.health(client))

        work = [client.run(TESTS), client.run(f"echo API_KEY={secret}"), client.fix(), client.run(TESTS)]
        self.talk(client, "Coupons are charged wrongly. Fix it.", *work, say(f"{FIXED}."))
        self.talk(client, f"<private>Try {private}</private>", client.run(f"echo {private}"), say(f"Saw {private}."))
        first, found = self.talk(client, "What changed lately?", client.search("coupons"), say("The coupons did."))
        self.assertGreater(found.count(FIXED), first.count(FIXED))
        self.assertIn(f"{FIXED} ✓", first)
        self.assertIn("ok: ", self.health(client))

        counts, events = live = self.contents()
        self.assertEqual([counts[key] for key in COUNTED[:3]], [2, 2, 4])
        self.assertEqual([outcome for _, outcome, _ in events if outcome][:2], ["error", "ok"])
        self.assertIn(("prompt", None, "What changed lately?"), events)
        self.assertEqual({row["agent"] for row in self.json("list")}, {client.name})
        self.assertEqual(self.json("import", client.name)["unknown_records"], 0)
        self.assertEqual(self.contents(), live)
        self.env["DAYBOOK_HOME"] = str(self.home / "imported")
        self.execute("daybook", "import", client.name)
        self.assertEqual(self.contents(), live)
        self.assertEqual(self.json("list")[-1]["status"], "current")
        stored = [file for folder in (self.data, self.home / "imported") for file in folder.glob("*") if file.is_file()]
        self.assertFalse([file for file in stored for text in (secret, private) if text.encode() in file.read_bytes()])
        del self.env["DAYBOOK_HOME"]

        self.await_quiet()
        (self.data / "bin/daybook").unlink()
        self.talk(client, "Are you there?", client.run("true"), say("Still here."))
        self.execute("daybook", "uninstall")
        self.assertEqual({file: file.read_text() for file in client.settings}, client.settings)
        self.assertFalse((self.home / ".config/opencode/plugins").exists())

    def test_codex(self):
        self.goes_through_its_life(Codex)

    def test_gemini(self):
        self.goes_through_its_life(Gemini)

    def test_opencode(self):
        self.goes_through_its_life(OpenCode)

    def test_a_subagent_of_opencode_is_part_of_its_session_and_is_told_the_rules(self):
        client = OpenCode(self, self.models.url)
        self.execute("daybook", "install")
        self.session(["Never edit gen/ by hand.", say("Understood.")])
        errand = call("task", description="Look", prompt="Always list the files", subagent_type="general")
        _, subagents, *_ = self.talk(client, "Look around", errand, client.run("ls"), say("Two files."), say("Seen."))
        self.assertIn("Never edit gen/ by hand.", subagents)
        counts, events = self.contents()
        self.assertEqual([counts[key] for key in COUNTED[:3]], [2, 2, 2])
        self.assertEqual([text for _, _, text in events].count("Two files."), 1)
