"""The viewer's everyday tasks in Chromium and Firefox, and the API under schemathesis."""

import shutil

from browser import FIX, MARKUP, Browsing
from playwright.sync_api import expect


class Everyday:
    def test_the_first_page_is_the_brief_where_lessons_and_steps_are_put_right(self):
        page = self.browse()
        expect(page.locator("main")).to_contain_text("daybook install")
        self.turn("From now on, never edit the vendored code.", "Vendored code is restored")
        self.fix("\n\nNext steps:\n- Refund past orders\n- Announce the new pricing")
        rules, told = page.get_by_role("region", name="Rules"), page.locator("#preview")
        rules.get_by_text("never edit the vendored").click()
        expect(rules.locator(".speech")).to_contain_text("From now on, never edit")
        expect(rules.locator("summary")).to_contain_text("tokens")
        self.press(rules, "Correct")
        page.get_by_role("textbox", name="Lesson").fill(f"Leave vendor/** alone {MARKUP}")
        self.press(page, "Save")
        expect(told).to_contain_text(f"Leave vendor/** alone {MARKUP}")
        self.press(rules, "Retire")
        expect(told).not_to_contain_text("Leave vendor")
        page.get_by_text("1 lesson ended").click()
        self.press(page, "Pin")
        expect(rules.locator("summary")).to_contain_text("📌")

        self.press(page, "Add a lesson")
        page.get_by_role("combobox", name="Kind").select_option("pitfall")
        page.get_by_role("textbox", name="Lesson").fill("Staging is reset every night")
        self.press(page, "Add")
        expect(told).to_contain_text("Staging is reset every night")
        pitfalls = page.get_by_role("region", name="Pitfalls")
        pitfalls.locator("summary").click()
        self.press(pitfalls, "Forget")
        self.press(page.get_by_role("dialog"), "Forget")
        expect(told).not_to_contain_text("Staging")

        self.press(page.locator(".step", has_text="Announce"), "Close")
        self.press(page.locator(".step", has_text="Refund"), "Edit")
        page.get_by_role("textbox", name="Step").fill("Refund the orders of May")
        self.press(page, "Save")
        expect(told).to_contain_text("Open: Refund the orders of May")
        expect(page.locator(".step")).to_have_count(1)
        self.assertEqual(told.text_content(), self.json("context")["context"])
        expect(page.locator("main img, main script")).to_have_count(0)

    def test_search_filter_correct_pin_and_forget(self):
        self.fix()
        page = self.browse("/memory")
        self.assertNotIn("token", page.url)
        self.assertEqual(page.context.cookies(), [])
        self.hook("live", "UserPromptSubmit", prompt="Explain the zebra crossing")
        expect(page.get_by_role("log")).to_contain_text("zebra crossing")
        self.turn("Add an export", "Export orders as CSV", file="export.py")
        expect(page.locator(".card")).to_have_count(2)

        page.keyboard.press("/")
        page.keyboard.type("coupons")
        expect(page.locator(".card", has_text="CSV")).to_have_count(0)
        page.get_by_label("Search").fill("")
        page.get_by_label("Type").select_option("feature")
        expect(page).to_have_url(f"{self.base}/memory?obs_type=feature")
        page.reload()
        expect(page.locator(".card h3")).to_have_text(["Export orders as CSV"])

        page.locator(".card a").click()
        expect(page.locator(".diff ins")).to_contain_text(MARKUP)
        expect(page.locator("main img, main script")).to_have_count(0)
        self.press(page, "Correct")
        page.get_by_role("textbox", name="Title").fill(f"Export as TSV {MARKUP}")
        self.press(page, "Save")
        expect(page.locator("h1")).to_contain_text(f"Export as TSV {MARKUP}")
        self.press(page, "Pin")
        expect(page.locator("h1")).to_contain_text("📌")
        self.press(page, "Forget")
        self.press(page.get_by_role("dialog"), "Forget")
        expect(page.locator(".card h3")).to_have_text([FIX])

    def test_after_a_restart_it_says_how_to_get_in_and_then_carries_on(self):
        record = self.fix()
        page, stale = self.browse(f"/record/{record}"), self.url.split("?")[1]
        expect(page.locator("h1")).to_contain_text(FIX)
        self.server.kill()
        self.server.wait()
        expect(page.locator(".advice")).to_contain_text("daybook serve")
        self.execute("daybook", "correct", str(record), "Written while it was away")
        url = self.serve(self.base.rsplit(":", 1)[1])
        expect(page.get_by_role("status")).to_have_text("Locked")
        for path in ("/api/status", "/nowhere", f"/record/{record}"):
            page.goto(self.base + path)
            expect(page.locator(".advice")).to_contain_text("Open the URL that it printed")
        self.tab(url.removeprefix(self.base))
        self.tab(f"/?{stale}")
        page.bring_to_front()
        expect(page.locator("h1")).to_contain_text("Written while it was away")

    def test_eight_tabs_all_stay_live(self):
        pages = [self.browse("/memory"), *(self.tab("/memory") for _ in range(7))]
        self.fix()
        for page in pages:
            page.bring_to_front()
            expect(page.locator(".card h3")).to_have_text([FIX])

    def test_back_returns_to_the_place_and_leaves_no_dialog(self):
        self.import_tasks(2024, 80)
        page = self.browse("/memory")
        self.scroll_to(page, 80)
        row = page.locator(".card a").nth(70)
        row.scroll_into_view_if_needed()
        title, place = row.text_content(), row.bounding_box()["y"]
        row.click()
        page.locator(".neighbours a").first.click()
        self.press(page, "Forget")
        erased = page.get_by_role("dialog").locator(".listed", has_text="To be erased")
        expect(erased).to_contain_text(page.locator("h1").text_content()[2:])
        page.evaluate("history.back()")
        expect(page.locator("h1")).to_contain_text(title)
        expect(page.get_by_role("dialog")).to_have_count(0)
        page.evaluate("history.back()")
        expect(row).to_be_in_viewport()
        self.assertAlmostEqual(row.bounding_box()["y"], place, delta=2)

    def test_the_later_of_two_corrections_is_refused_and_shown_beside_the_first(self):
        record = self.fix()
        pages = [self.browse(f"/record/{record}"), self.tab(f"/record/{record}")]
        for page, title in zip(pages, ("First", "Second"), strict=True):
            page.bring_to_front()
            self.press(page, "Correct")
            page.get_by_role("textbox", name="Title").fill(title)
        for page in pages:
            page.bring_to_front()
            self.press(page, "Save")
            expect(page.locator("h1")).to_contain_text("First")
        expect(page.locator(".meanwhile")).to_contain_text("First")
        expect(page.get_by_role("textbox", name="Title")).to_have_value("Second")
        self.press(page, "Replace it with mine")
        expect(page.locator("h1")).to_contain_text("Second")

    def test_axe_finds_nothing_and_nothing_overflows(self):
        self.execute("daybook", "lessons", "add", "Keep prices in whole cents")
        self.execute("daybook", "config", "set", "capture.exclude_projects", "/a/" + "long" * 30)
        record = self.fix("\n\nNext step: refund past orders.")
        page = self.browse()
        shown = {
            "/memory?query=coupon": ".card",
            "/?query=giraffe": ".empty",
            "/sessions": ".session",
            "/settings": "#preview",
            "/system": ".components li",
            "/record/999": ".empty",
            f"/record/{record}": ".diff",
            "/": ".lesson",
        }
        for path, part in shown.items():
            page.goto(self.base + path)
            expect(page.locator(part).first).to_be_visible()
            self.assert_accessible(page)
        page.locator(".lesson summary").click()
        expect(page.locator(".speech")).to_be_visible()
        self.assert_accessible(page)
        self.press(page, "Forget")
        expect(page.get_by_role("dialog")).to_contain_text("whole cents")
        self.assert_accessible(page)


class ViewerInChromium(Everyday, Browsing):
    pass


class ViewerInFirefox(Everyday, Browsing):
    browser = "firefox"


class Api(Browsing):
    def test_schemathesis_finds_no_server_error(self):
        self.fix()
        base, token = self.url.split("?token=")
        checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
        options = [
            "--checks",
            checks,
            "--exclude-path",
            "/stream",
            "--max-examples",
            "10",
            "--seed",
            "1",
            "--phases",
            "fuzzing",
        ]
        self.execute(
            shutil.which("schemathesis"), "run", f"{base}openapi.json", "-H", f"Authorization: Bearer {token}", *options
        )
