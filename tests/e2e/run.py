#!/usr/bin/env python3
"""Runs the end-to-end tests in a network namespace that has only loopback.

Needs Linux and what .ci/run sets up: DAYBOOK_BIN, CLAUDE_BIN (the binary in the client's npm package),
OLD_CLAUDE_BIN (that of 2.1.138), AGENTS_BIN (the folder with the other clients' programs) and MODEL_DIR.
Arguments go to unittest, such as `-k install`.
"""

import fcntl
import os
import socket
import struct
import sys
import unittest
from pathlib import Path

INSIDE = "DAYBOOK_E2E_ISOLATED"
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def main() -> None:
    for variable in ("DAYBOOK_BIN", "CLAUDE_BIN"):
        if not Path(os.environ.get(variable, "")).is_file():
            sys.exit(f"set {variable} to the program's path; PATH is never searched")
    if INSIDE not in os.environ:
        flags = ["--net"] if os.geteuid() == 0 else ["--net", "--map-root-user"]
        os.execvpe("unshare", ["unshare", *flags, sys.executable, "-B", *sys.argv], {**os.environ, INSIDE: "1"})
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    unittest.main(module=None, argv=["e2e", "discover", "-v", "-s", str(Path(__file__).parent), *sys.argv[1:]])


if __name__ == "__main__":
    main()
