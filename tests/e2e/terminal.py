"""Programs on a terminal, as a person runs them."""

import fcntl
import os
import pty
import struct
import subprocess
import termios
import threading
import time


class Terminal:
    def __init__(self, command, folder, env):
        self.ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        env = {**env, "TERM": "xterm-256color"}
        self.process = subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams)
        os.close(theirs)
        self.shown = b""
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self):
        try:
            while chunk := os.read(self.ours, 65536):
                self.shown += chunk
        except OSError:
            return

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)

    def wait_until(self, has_happened):
        deadline = time.monotonic() + 120
        while not has_happened():
            assert time.monotonic() < deadline, self.shown[-3000:].decode(errors="replace")
            time.sleep(0.05)

    def wait_for(self, word):
        self.wait_until(lambda: word.encode() in self.shown)

    def type(self, line):
        """A return that comes with the text would be taken for part of a paste."""
        self.shown = b""
        os.write(self.ours, line.encode())
        self.wait_for(line.split()[-1] if line else "")
        time.sleep(0.3)
        os.write(self.ours, b"\r")

    def finish(self):
        self.wait_until(lambda: self.process.poll() is not None)
        self.reader.join(5)
        return self.shown.decode(errors="replace")
