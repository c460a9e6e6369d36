"""Dead ends, hints and notes, through the real client."""

from machine import TESTS, Machine, call, messages, say


class Trust(Machine):
    def setUp(self):
        super().setUp()
        self.execute("daybook", "install")

    def test_a_wrong_guess_is_a_dead_end_and_the_same_error_brings_the_fix_back(self):
        self.execute("daybook", "config", "set", "hints.errors", "true")
        cart = self.project / "cart.py"
        broken = cart.read_text()
        old, new = "// 100", "// 101"
        guess = [
            {
                **say("Let me try changing how the discount is rounded."),
                **call("Edit", file_path=str(cart), old_string=old, new_string=new),
            },
            call("Bash", command=TESTS),
            {
                **say("That didn't help, so I'm undoing it."),
                **call("Edit", file_path=str(cart), old_string=new, new_string=old),
            },
        ]
        self.fix_the_coupon_bug(first=guess)
        self.await_quiet()
        told = self.told()
        self.assertIn("Coupons now discount the subtotal before shipping is added ✓", told)
        self.assertIn("Tried, and reverted: Changing how the discount is rounded", told)

        cart.write_text(broken)
        tests = self.project / "tests/test_cart.py"
        tests.write_text("\n\n\n" + tests.read_text())
        before, after = self.session(["Run the suite", call("Bash", command=TESTS), say("It fails.")])
        self.assertNotIn("fixed the same error", messages(before))
        self.assertRegex(messages(after), "fixed the same error before.*Coupons now discount the subtotal")

    def test_the_slash_command_keeps_the_users_own_words(self):
        (request,) = self.session(['/daybook:remember Don\'t deploy on "Fridays"; $(ask) first', say("Saved.")])
        self.assertIn("Daybook saved the note", messages(request))
        self.assertIn('📌 Don\'t deploy on \\"Fridays\\"; $(ask) first', self.told())

    def test_a_clock_that_is_a_year_ahead_erases_nothing(self):
        self.execute("daybook", "install")
        self.execute("daybook", "config", "set", "retention.days", "90")
        self.fix_the_coupon_bug()
        self.await_quiet()
        self.execute("faketime", "+1 year", "daybook", "process")
        self.assertIn("Retention is waiting", self.execute("daybook", "status"))
        self.assert_knows_the_fix(self.told())
        self.assertEqual(self.status()["trouble"], [])
