"""The viewer shows what is so: in lists, records, sessions, settings and the system's state."""

import os
import shutil

from browser import FIX, Browsing
from machine import REPOSITORY, call, say
from playwright.sync_api import expect


class ViewerLists(Browsing):
    def test_pages_of_a_search_join_into_one_long_search(self):
        self.import_tasks(2024, 220)
        page = self.browse("/memory?query=parser")
        self.scroll_to(page, 200)
        shown = page.locator(".card").evaluate_all("cards => cards.map((card) => Number(card.dataset.id))")
        self.assertEqual(shown[:200], [row["id"] for row in self.json("search", "parser", "--limit", "200")])

    def test_the_list_its_statuses_and_the_projects_follow_every_change(self):
        self.import_tasks(2024, 110)
        before = (self.project / "cart.py").read_text()
        self.fix()
        page = self.browse("/memory")
        self.scroll_to(page, 111)
        self.import_tasks(2023, 1)
        expect(page.locator(".card")).to_have_count(112)
        self.execute("daybook", "forget", page.locator(".card").nth(105).get_attribute("data-id"))
        expect(page.locator(".card")).to_have_count(111)
        expect(page.locator(".card").first).to_contain_text("In the code")
        (self.project / "cart.py").write_text(before)
        expect(page.locator(".card").first).to_contain_text("reverted")
        self.project = shutil.copytree(self.project, self.home / "depot", ignore=shutil.ignore_patterns(".git"))
        self.fix()
        expect(page.get_by_label("Project")).to_contain_text("depot")

    def test_a_project_has_its_own_work_in_progress_and_its_own_filters(self):
        record = self.fix()
        self.execute("daybook", "remember", "Prices are whole cents")
        (self.home / "depot").mkdir()
        self.hook("here", "UserPromptSubmit", prompt="Explain the cart")
        self.hook("there", "UserPromptSubmit", prompt="Explain the forklift", cwd=str(self.home / "depot"))
        page = self.browse("/memory")
        expect(page.get_by_role("log")).to_contain_text("forklift")
        page.get_by_label("Project").select_option("shop")
        expect(page.get_by_role("log").locator("p")).to_have_text(["shop · YouExplain the cart"])
        page.get_by_label("Type").select_option("note")
        expect(page.get_by_label("Kind").locator("option")).to_have_text(["Any kind", "🟤 decision"])
        expect(page.get_by_label("Status").locator("option")).to_have_text(["Any status", "Unverified"])
        page.get_by_label("Search").fill(f"#{record}")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text(FIX)

    def test_a_question_in_other_words_is_answered_by_meaning(self):
        self.fix()
        page = self.browse("/memory?query=vouchers+reduce+prices")
        expect(page.locator(".empty")).to_contain_text("Nothing matches")
        self.execute("daybook", "semantic", "enable", "--from", os.environ["MODEL_DIR"])
        expect(page.locator(".card", has_text=FIX).first).to_be_visible()

    def test_the_brief_is_copied_as_markdown(self):
        self.execute("daybook", "lessons", "add", "make check", "--kind", "command", "--job", "test")
        self.fix("\n\nNext step: refund past orders.")
        page = self.browse()
        self.tabs.grant_permissions(["clipboard-read", "clipboard-write"])
        self.press(page, "Copy as Markdown")
        expect(page.locator("#toast")).to_have_text("Copied.")
        copied = page.evaluate("navigator.clipboard.readText()")
        self.assertRegex(copied, r"^## Commands\n\n- test: `make check`\n\n## Open.*\n\n- Refund past orders")


class ViewerRecords(Browsing):
    def test_a_session_of_the_real_client_appears_live_and_as_it_happened(self):
        self.execute("daybook", "install")
        page, cart = self.browse("/memory"), str(self.project / "cart.py")
        long = "echo " + "word " * 80 + "THE_END"
        rewritten = (self.project / "cart.py").read_text().replace("SHIPPING = 499", "SHIPPING = 599")
        work = [
            "Raise the shipping fee",
            call("Read", file_path=cart),
            call("Edit", file_path=cart, old_string="SHIPPING = 499", new_string="SHIPPING = 999"),
            call("Write", file_path=cart, content=rewritten),
            call("Bash", command=long),
            say("Shipping now costs 599 for all of `src/**/*.py` and docs/**/*.md."),
        ]
        self.session(work, allowed="Bash,Read,Write", refusal="Not that much")
        page.locator(".card a", has_text="Shipping now costs").click()
        expect(page.locator("h1")).to_contain_text("src/**/*.py and docs/**/*.md")
        expect(page.locator("details", has_text="999")).to_contain_text("not applied")
        expect(page.locator(".diff del, .diff ins")).to_have_text(["- SHIPPING = 499", "+ SHIPPING = 599"])
        page.locator("summary", has_text="echo word").click()
        expect(page.locator("details[open] .command")).to_have_text(long)

    def test_a_session_has_all_its_tasks_its_start_and_only_steps_that_are_open(self):
        self.import_tasks(2024, 30)
        self.fix("\n\nNext steps:\n- Refund past orders\n- Announce the new pricing")
        self.turn("Refund past orders", "Past orders are refunded", file="refunds.py")
        page, status = self.browse("/sessions"), self.status()
        expect(page.locator(".listed", has_text="Still open").locator("li")).to_have_text(["Announce the new pricing"])
        totals = f"{status['observations']} observations in {status['sessions']} sessions, of all time"
        expect(page.locator("figcaption").first).to_have_text(totals)
        long = page.locator(".session").last
        start = page.evaluate("import('/assets/text.js').then(({ dayOf }) => dayOf('2024-03-01T00:00:00Z'))")
        expect(long.locator(".meta")).to_contain_text(start)
        self.press(long, "Show all 30 tasks")
        expect(long.locator("li")).to_have_count(30)


class ViewerSettings(Browsing):
    def setting(self, key):
        return self.json("config", "list")[key]

    def test_an_entry_is_added_to_the_list_refreshed_and_may_hold_a_comma(self):
        page = self.browse("/settings")
        page.get_by_label("Exclude these folders").fill("/work/one, two")
        self.execute("daybook", "config", "set", "capture.exclude_projects", "/work/secret")
        page.keyboard.press("Enter")
        expect(page.locator(".entries code")).to_have_text(["/work/secret", "/work/one, two"])
        self.press(page, "Remove /work/secret")
        expect(page.get_by_role("dialog")).to_contain_text("will be recorded")
        self.press(page, "Confirm")
        expect(page.locator(".entries code")).to_have_count(1)
        self.assertEqual(self.setting("capture.exclude_projects"), ["/work/one, two"])

    def test_sending_needs_a_confirmation_and_a_refused_value_does_not_stay(self):
        page = self.browse("/settings")
        provider, rows = page.get_by_label("Model that rewrites memory"), page.get_by_label("Observations")
        provider.press("ArrowDown")
        self.press(page, "Save")
        expect(page.get_by_role("dialog")).to_contain_text("will be sent to claude")
        self.press(page, "Cancel")
        expect(provider).to_have_value("none")
        self.assertEqual(self.setting("llm.provider"), "none")
        provider.select_option("openai")
        self.press(page, "Save")
        self.press(page, "Confirm")
        expect(page.locator("#toast")).to_contain_text("Saved")
        self.assertEqual(self.setting("llm.provider"), "openai")
        rows.fill("9999")
        rows.press("Enter")
        expect(page.locator("#toast")).to_contain_text("cannot be")
        expect(rows).to_have_value("50")

    def test_system_follows_the_safeguards_and_the_components_of_a_project(self):
        self.fix()
        component = REPOSITORY / "tests/guests/conventional_commits.wasm"
        self.execute("daybook", "component", "add", "--yes", str(component), "--project", "shop")
        (self.home / "policy.toml").write_text("allow_models = false\n")
        page = self.browse("/system")
        expect(page.locator(".components li", has_text="conventional")).to_contain_text("On in shop")
        expect(page.locator("main")).to_contain_text("Secrets are masked")
        self.config.write_text("[capture]\nredact = false\nenabled = false\n")
        expect(page.locator("li.problem")).to_contain_text(["Recording is off", "Masking is off"])
        expect(page.locator(".components li", has_text="built in").first.locator(".badge")).to_have_text("Off")
        self.env["DAYBOOK_POLICY"] = str(self.home / "policy.toml")
        self.server.kill()
        self.server.wait()
        page.goto(self.serve(self.base.rsplit(":", 1)[1]).replace("/?", "/system?"))
        expect(page.locator("main")).to_contain_text("policy.toml sets allow_models")
        expect(page.locator("main")).to_contain_text("Secrets are masked")

    def test_every_view_names_the_broken_line_until_it_is_mended(self):
        record = self.fix()
        page = self.browse()
        self.config.write_text("[context]\n\nobservations = many\n")
        for path in ("/", "/memory", "/sessions", "/settings", "/system", f"/record/{record}"):
            page.goto(self.base + path)
            expect(page.locator("main")).to_contain_text("config.toml line 3")
        self.config.write_text("")
        expect(page.locator("h1")).to_contain_text(FIX)
