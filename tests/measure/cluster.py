"""A real PostgreSQL and instances of daybook-server, on loopback, for tests and benchmarks."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def ask(url: str, route: str, token: str | None = None, body: Any = None) -> tuple[int, str]:
    """With a body it is a POST."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        connection.request("GET" if body is None else "POST", route, data, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


class Postgres:
    def __init__(self, folder: Path, *settings: str) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda it: int(it.parent.name))
        self.data, self.port, self.settings = folder / "postgres", free_port(), list(settings)
        self.url = f"postgres://daybook@127.0.0.1:{self.port}/postgres"
        options = ["-D", str(self.data), "-U", "daybook", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(self.command("initdb", *options), check=True, stdout=subprocess.DEVNULL)
        self.start()

    def command(self, program: str, *arguments: str) -> list[str]:
        """It refuses to run as root."""
        disguise = ["unshare", "--map-user=1", "--map-group=1"] if os.geteuid() == 0 else []
        return [*disguise, str(self.programs / program), *arguments]

    def start(self) -> None:
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *self.settings]
        command = self.command("postgres", "-D", str(self.data), *(f"--{setting}" for setting in settings))
        for _ in range(600):
            # It does not start while a killed one's children are still leaving.
            if not hasattr(self, "process") or self.process.poll() is not None:
                self.process: subprocess.Popen[bytes] = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            if subprocess.run([self.programs / "pg_isready", "-q", "-d", self.url]).returncode == 0:
                return
            time.sleep(0.1)
        raise TimeoutError("PostgreSQL did not start")

    def kill(self) -> None:
        children = subprocess.run(["pgrep", "-P", str(self.process.pid)], stdout=subprocess.PIPE).stdout.split()
        for process in [self.process.pid, *map(int, children)]:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        self.process.wait()

    def stop(self) -> None:
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def client(self, program: str, *arguments: str, given: str = "") -> str:
        command = [str(self.programs / program), "-d", self.url, *arguments]
        return subprocess.run(command, input=given, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    def sql(self, statements: str) -> str:
        return self.client("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", given=statements).strip()


class Team:
    """One database's administrator."""

    def __init__(self, program: Path, folder: Path, database: Postgres) -> None:
        self.program, self.instances = str(program), dict[str, subprocess.Popen[str]]()
        self.env = {"HOME": str(folder), "DAYBOOK_HOME": str(folder / "server"), "DATABASE_URL": database.url}

    def attempt(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [self.program, *arguments]
        return subprocess.run(command, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def run(self, *arguments: str) -> str:
        done = self.attempt(*arguments)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def member(self, name: str, pattern: str, *options: str) -> str:
        return self.run("member", "add", name, "--project", pattern, *options).split()[-1]

    def serve(self, *options: str, port: int = 0) -> str:
        command = [self.program, "serve", "--listen", f"127.0.0.1:{port}", *options]
        process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert process.stdout
        with process.stdout as printed:
            url: str = printed.readline().strip()
        if not url:
            raise RuntimeError(f"the server ended with {process.wait()}")
        self.instances[url] = process
        return url

    def end(self, url: str, how: int = signal.SIGKILL) -> int:
        process = self.instances.pop(url)
        process.send_signal(how)
        return process.wait()

    def close(self) -> None:
        for url in list(self.instances):
            self.end(url)
