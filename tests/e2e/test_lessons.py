"""Lessons, through the real client."""

from machine import TESTS, Machine, call, messages, say


class Lessons(Machine):
    def test_a_way_round_and_two_rules_are_told_thirty_sessions_later_and_to_a_subagent(self):
        self.execute("daybook", "install")
        wrong, right = call("Bash", command=TESTS.replace("python3", "python2")), call("Bash", command=TESTS)
        self.fix_the_coupon_bug()
        self.session(["Run the tests. And don't touch legacy/, it's frozen.", wrong, right, say("They pass.")])
        install = ["Add a table printer", call("Bash", command="pip install rich"), say("Understood.")]
        self.session(install, allowed="Read", refusal="Use uv, never pip")
        for number in range(30):
            note = call("Write", file_path=str(self.project / f"note{number}.md"), content="A note")
            self.session([f"Write note {number}", note, say(f"Wrote release note {number} for the shop.")])
        errand = call("Agent", description="Look", prompt="Look around", run_in_background=False)
        first, subagents, _ = self.session(["Go on", errand, say("Looked."), say("Done.")], allowed="Agent")
        for request in (first, subagents):
            for lesson in ("Don't touch legacy/, it's frozen.", "Use uv, never pip", "use `python3 -B -m unittest`"):
                self.assertIn(lesson, messages(request))
