"""A scratch machine that serves the viewer to a browser."""

import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

from machine import Machine
from playwright.sync_api import expect, sync_playwright

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
FIX = "Coupons now discount the subtotal before shipping"

expect.set_options(timeout=15_000)


class Browsing(Machine):
    browser = "chromium"

    def setUp(self):
        super().setUp()
        self.execute("daybook", "doctor")
        self.config = self.data / "config.toml"
        self.url = self.serve("0")
        self.base = self.url.split("/?")[0]

    def serve(self, port):
        command = ["daybook", "serve", "--port", port]
        self.server = self.enterContext(subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True))
        self.addCleanup(self.server.kill)
        return self.server.stdout.readline().strip()

    def json(self, *arguments):
        return json.loads(self.execute("daybook", *arguments, "--json"))

    def hook(self, session, event, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields})
        subprocess.run(["daybook", "hook"], env=self.env, input=payload, text=True, stdout=subprocess.DEVNULL)

    def tool(self, session, name, arguments, event="PostToolUse", **fields):
        self.hook(session, event, tool_name=name, tool_input=arguments, tool_use_id=uuid.uuid4().hex, **fields)

    def turn(self, prompt, subject, reply="", file="cart.py"):
        """A session that changes a file and commits that."""
        session, path = str(uuid.uuid4()), self.project / file
        self.hook(session, "UserPromptSubmit", prompt=prompt)
        line = f"CHANGE_{session[:8]} = '{MARKUP}'"
        with path.open("a") as text:
            print(line, file=text)
        self.tool(session, "Edit", {"file_path": str(path), "old_string": "", "new_string": line})
        self.tool(session, "Bash", {"command": f"git commit -am '{subject}'"})
        self.hook(session, "Stop", last_assistant_message=f"{subject}. {reply}")
        self.status()

    def fix(self, reply=""):
        self.turn("Customers with a coupon are charged too little.", FIX, reply)
        return self.json("list")[0]["id"]

    def import_turns(self, year, turns):
        """One session, with a prompt, a written file and a reply for each of `turns`, an hour apart."""
        session, records = str(uuid.uuid4()), []
        for number, (prompt, reply) in enumerate(turns):
            call, path = uuid.uuid4().hex, self.project / f"{session[:8]}{number}" / "work.py"
            write = {"type": "tool_use", "id": call, "name": "Write", "input": {"file_path": str(path), "content": "1"}}
            result = {"type": "tool_result", "tool_use_id": call, "content": "Written"}
            parts = [prompt, [write], [result], [{"type": "text", "text": reply}]]
            for second, (role, content) in enumerate(zip(["user", "assistant"] * 2, parts, strict=True)):
                at = f"{year}-03-{1 + number // 24:02}T{number % 24:02}:00:0{second}Z"
                origin = {"sessionId": session, "uuid": str(uuid.uuid4()), "cwd": str(self.project), "timestamp": at}
                records.append({"type": role, "message": {"role": role, "content": content}, **origin})
        folder = self.home / session
        folder.mkdir()
        (folder / f"{session}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        self.execute("daybook", "import", "transcripts", str(folder))

    def import_tasks(self, year, count):
        """Tasks that share no word but `parser`."""
        names = ["".join("bcdfghklmn"[int(digit)] + "o" for digit in f"{year % 10}{n:03}") for n in range(count)]
        asked = "Add a {} parser with its own module and tests"
        self.import_turns(year, [(asked.format(name), f"Added the {name} parser to the importer.") for name in names])

    def browse(self, path="/"):
        """Opens a link with the token, in a browser that has not been here."""
        driver = self.enterContext(sync_playwright())
        if self.browser == "chromium":
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        else:
            program = shutil.which("firefox-esr")
            browser = driver.firefox.launch(channel="moz-firefox", executable_path=program, env=self.env)
        self.addCleanup(browser.close)
        self.tabs, self.faults = browser.new_context(), []
        self.addCleanup(lambda: self.assertEqual(self.faults, []))
        return self.tab(f"{path}{'&' if '?' in path else '?'}{self.url.split('?')[1]}")

    def tab(self, path):
        page = self.tabs.new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(self.base) or self.faults.append(request.url))
        page.goto(self.base + path)
        expect(page.get_by_role("status")).to_have_text("Live")
        return page

    def scroll_to(self, page, count):
        cards = page.locator(".card")
        expect(cards.first).to_be_visible()
        while (shown := cards.count()) < count:
            page.locator(".end").scroll_into_view_if_needed()
            expect(cards.nth(shown)).to_be_attached()

    def press(self, within, name):
        within.get_by_role("button", name=name, exact=True).click()

    def assert_accessible(self, page):
        page.evaluate(Path(os.environ["AXE_JS"]).read_text() + "; null")
        for scheme, width in (("light", 1440), ("dark", 320)):
            page.evaluate("scheme => { document.documentElement.style.colorScheme = scheme }", scheme)
            page.set_viewport_size({"width": width, "height": 800})
            violations = page.evaluate("axe.run().then(({ violations }) => JSON.stringify(violations))")
            found = [(fault["id"], fault["nodes"][0]["html"]) for fault in json.loads(violations)]
            overflow = page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
            self.assertEqual((found, overflow), ([], 0), f"{page.url}, {scheme}")
