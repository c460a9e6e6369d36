"""How each of the other real clients is pointed at the scripted model, started, and made to use its tools."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from machine import call

OLD = "    amount = subtotal(items) + SHIPPING\n    return amount - amount * discount_percent // 100"
NEW = "    amount = subtotal(items)\n    return amount - amount * discount_percent // 100 + SHIPPING"


class Client:
    def __init__(self, machine, url):
        self.machine = machine
        (machine.bin / self.name).symlink_to(Path(os.environ["AGENTS_BIN"], self.name).resolve())
        if not (machine.bin / "node").exists():
            (machine.bin / "node").symlink_to(shutil.which("node"))
        self.settings = {machine.home / name: text for name, text in self.configure(url).items()}
        for file, text in self.settings.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

    def approve(self):
        pass


class Codex(Client):
    name = "codex"

    def configure(self, url):
        self.machine.env["SCRIPTED_KEY"] = "dummy"
        provider = f'name = "scripted"\nbase_url = "{url}/v1"\nwire_api = "responses"\nenv_key = "SCRIPTED_KEY"\n'
        trust = f'[projects."{self.machine.project}"]\ntrust_level = "trusted"\n'
        theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
        chosen = '# Mine\nmodel_provider = "scripted"\n'
        return {
            ".codex/config.toml": f"{chosen}\n[model_providers.scripted]\n{provider}\n{trust}",
            ".codex/hooks.json": json.dumps(theirs, indent=2) + "\n",
        }

    def approve(self):
        """As /hooks does for the user."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(["codex", "app-server"], env=self.machine.env, text=True, **streams) as server:

            def ask(method, **params):
                print(json.dumps({"id": 1, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(it["result"] for it in map(json.loads, server.stdout) if "result" in it)

            ask("initialize", clientInfo={"name": "test", "version": "1"})
            hooks = ask("hooks/list", cwds=[str(self.machine.project)])["data"][0]["hooks"]
            trusted = {it["key"]: {"trusted_hash": it["currentHash"]} for it in hooks if "daybook" in it["command"]}
            ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": trusted, "mergeStrategy": "upsert"}])

    def command(self, prompt):
        return ["codex", "exec", "--sandbox", "danger-full-access", prompt]

    def tool(self, name, argument):
        return {"tools": [{"name": "exec", "input": f"text(await tools.{name}({json.dumps(argument)}));"}]}

    def run(self, command):
        return self.tool("exec_command", {"cmd": command})

    def fix(self):
        sides = [f"{sign}{line}\n" for sign, text in (("-", OLD), ("+", NEW)) for line in text.split("\n")]
        note = "*** Add File: NOTES.txt\n+Shipping is never discounted.\n"
        return self.tool(
            "apply_patch", f"*** Begin Patch\n*** Update File: cart.py\n@@\n{''.join(sides)}{note}*** End Patch\n"
        )

    def search(self, query):
        return self.tool("mcp__daybook__search", {"query": query})


class Gemini(Client):
    name = "gemini"

    def configure(self, url):
        self.machine.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}
        self.machine.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        theirs = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        return {".gemini/settings.json": json.dumps(theirs, indent=2).replace("{\n", "{\n  // Mine\n", 1) + "\n"}

    def command(self, prompt):
        return ["gemini", "--model", "gemini-2.5-pro", "--yolo", "--prompt", prompt]

    def run(self, command):
        return call("run_shell_command", command=command)

    def fix(self):
        return call("replace", file_path="cart.py", instruction="Fix it.", old_string=OLD, new_string=NEW)

    def search(self, query):
        return call("mcp_daybook_search", query=query)


class OpenCode(Client):
    name = "opencode"

    def configure(self, url):
        self.machine.env |= {"npm_config_offline": "true", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        self.machine.env["PWD"] = str(self.machine.project)
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"one": {}},
        }
        theirs = {"$schema": "https://opencode.ai/config.json", "autoupdate": False, "model": "scripted/one"}
        return {".config/opencode/opencode.json": json.dumps(theirs | {"provider": {"scripted": provider}})}

    def command(self, prompt):
        return ["opencode", "run", prompt]

    def run(self, command):
        return call("bash", command=command, description="Run it")

    def fix(self):
        return call("edit", filePath=str(self.machine.project / "cart.py"), oldString=OLD, newString=NEW)

    def search(self, query):
        return call("daybook_search", query=query)
