"""The viewer in Chromium, and the API under schemathesis."""

import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

from machine import Machine
from playwright.sync_api import expect, sync_playwright

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


class Viewer(Machine):
    def setUp(self):
        super().setUp()
        self.execute("daybook", "doctor")
        self.turn(
            "Customers with a coupon are charged too little.", "Coupons now discount the subtotal before shipping"
        )
        self.status()
        self.url = self.serve("--port", "0")

    def serve(self, *flags):
        self.server = self.enterContext(
            subprocess.Popen(["daybook", "serve", *flags], env=self.env, stdout=subprocess.PIPE, text=True)
        )
        self.addCleanup(self.server.kill)
        return self.server.stdout.readline().strip()

    def hook(self, session, event, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields})
        subprocess.run(["daybook", "hook"], env=self.env, input=payload, text=True, stdout=subprocess.DEVNULL)

    def turn(self, prompt, subject):
        session, cart = str(uuid.uuid4()), self.project / "cart.py"
        edit = {"file_path": str(cart), "old_string": "499", "new_string": MARKUP}
        cart.write_text(cart.read_text().replace("499", MARKUP))
        self.hook(session, "UserPromptSubmit", prompt=prompt)
        for tool, arguments in (("Edit", edit), ("Bash", {"command": f"git commit -am '{subject}'"})):
            self.hook(session, "PostToolUse", tool_name=tool, tool_input=arguments, tool_use_id=uuid.uuid4().hex)
        self.hook(session, "Stop", last_assistant_message=f"{subject}. {MARKUP}")

    def browse(self):
        browser = self.enterContext(sync_playwright()).chromium.launch(executable_path=shutil.which("chromium"))
        page, self.faults = browser.new_page(), []
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on(
            "request", lambda request: request.url.startswith("http://127.0.0.1") or self.faults.append(request.url)
        )
        self.addCleanup(lambda: self.assertEqual(self.faults, []))
        page.goto(self.url)
        expect(page.get_by_role("status")).to_have_text("Live")
        return page

    def test_search_filter_correct_forget_and_settings(self):
        page = self.browse()
        self.assertNotIn("token", page.url)
        self.assertEqual(page.context.cookies(), [])
        page.reload()
        expect(page.get_by_role("status")).to_have_text("Live")
        self.hook("live", "UserPromptSubmit", prompt="Explain the zebra crossing")
        expect(page.get_by_role("log")).to_contain_text("zebra crossing", timeout=1000)
        self.turn("Add an export", "Export orders as CSV")
        expect(page.locator(".card")).to_have_count(2)

        page.keyboard.press("/")
        page.keyboard.type("coupons")
        expect(page.locator(".card", has_text="CSV")).to_have_count(0)
        page.get_by_label("Search").fill("")
        page.get_by_label("Type").select_option("feature")
        page.reload()
        expect(page.locator(".card h3")).to_have_text(["Export orders as CSV"])

        page.locator(".card a").click()
        expect(page.locator(".diff ins")).to_contain_text(MARKUP)
        expect(page.locator("main img, main script")).to_have_count(0)
        page.get_by_role("button", name="Correct").click()
        page.get_by_role("textbox", name="Title").fill(f"Export as TSV {MARKUP}")
        page.get_by_role("button", name="Save").click()
        expect(page.locator("h1")).to_contain_text(f"Export as TSV {MARKUP}")
        page.get_by_role("button", name="Pin").click()
        expect(page.locator("h1")).to_contain_text("📌")

        record = page.url
        page.get_by_role("link", name="Settings").click()
        expect(page.locator("#preview")).to_contain_text("📌 Export as TSV")
        page.get_by_label("At session start").select_option("off")
        expect(page.locator("#preview")).to_have_text("It would be told nothing.")
        self.assertEqual(self.execute("daybook", "config", "get", "on_start"), "off\n")

        page.goto(record)
        page.get_by_role("button", name="Forget").click()
        page.get_by_role("dialog").get_by_role("button", name="Forget").click()
        expect(page.locator(".card h3")).to_have_text(["Coupons now discount the subtotal before shipping"])

    def test_the_feed_scrolls_on_and_catches_up_without_doubles(self):
        self.server.kill()
        self.url = self.serve("--port", "37777", "--no-auth")
        for number in range(45):
            self.execute("daybook", "remember", f"Note {number}")
        page = self.browse()
        expect(page.locator(".card")).to_have_count(30)
        self.server.kill()
        self.server.wait()
        self.execute("daybook", "remember", "Written while it was away")
        self.serve("--port", "37777", "--no-auth")
        expect(page.locator(".card").first).to_contain_text("while it was away")
        page.mouse.wheel(0, 20000)
        expect(page.locator(".card")).to_have_count(47)

    def test_axe_finds_nothing_serious_and_nothing_overflows(self):
        page = self.browse()
        for path in ("", "?query=coupon", "?query=giraffe", "record/1", "sessions", "settings", "system"):
            for scheme, width in (("light", 1280), ("dark", 375)):
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 800})
                page.goto(self.url.split("?")[0] + path)
                expect(page.get_by_role("status")).to_have_text("Live")
                page.evaluate(Path(os.environ["AXE_JS"]).read_text())
                found = page.evaluate("axe.run()")["violations"]
                serious = [
                    (fault["id"], fault["nodes"][0]["html"])
                    for fault in found
                    if fault["impact"] in ("serious", "critical")
                ]
                self.assertEqual((serious, page.evaluate("document.documentElement.scrollWidth")), ([], width), path)

    def test_schemathesis_finds_no_server_error(self):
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
