"""Times `daybook serve`: search over HTTP, and the viewer's first page in Chromium."""

import shutil
import statistics
import subprocess
import time
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from history import History
from mcp_speed import resident_megabytes
from playwright.sync_api import sync_playwright


def first_page(url: str) -> float:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_selector("#preview")
        return (time.perf_counter() - started) * 1000


def report(history: History) -> str:
    command, times = [history.store.program, "serve", "--port", "0"], []
    with subprocess.Popen(command, env=history.store.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            for _ in range(100):
                target = url.replace("?", f"api/search?{urlencode({'query': history.phrase(5)})}&")
                started = time.perf_counter()
                build_opener(ProxyHandler({})).open(target).read()
                times.append((time.perf_counter() - started) * 1000)
            drawn, idle = first_page(url), resident_megabytes(server.pid)
        finally:
            server.kill()
    return f"{statistics.median(times):6.1f} ms; first page in {drawn:.0f} ms; then idle at {idle:.0f} MB"
