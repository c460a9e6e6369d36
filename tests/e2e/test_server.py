"""A team on a real PostgreSQL."""

import hashlib
import json
import secrets
import signal
import socket
import subprocess
import time
from urllib.parse import urlsplit

from machine import REPOSITORY, TESTS, Machine, call, last_result, say
from team import SECRET, SHOP, WithServer, ask, record
from terminal import Terminal


class Server(WithServer):
    def test_a_pitfall_met_on_one_machine_is_in_the_next_brief_on_another(self):
        other = Machine()
        self.addCleanup(other.doCleanups)
        other.setUp()
        first, second = self.team.serve(), self.team.serve()
        for machine, name, url, remote in (
            (self, "Ann", first, "git@git.example:acme/shop.git"),
            (other, "Bob", second, "https://git.example/Acme/shop"),
        ):
            machine.env["DAYBOOK_TOKEN"] = self.team.member(name, "git.example/acme/*")
            machine.execute("git", "remote", "add", "origin", remote)
            machine.execute("daybook", "install")
            machine.execute("daybook", "login", url)
            del machine.env["DAYBOOK_TOKEN"]
            machine.execute("daybook", "sync", url, "--team")
        self.execute("daybook", "config", "set", "sync.after_session", "true")
        wrong, right = call("Bash", command=TESTS.replace("python3", "python2")), call("Bash", command=TESTS)
        self.fix_the_coupon_bug()
        self.session(["Run the tests for Zanzibar. Never touch legacy/.", wrong, right, say("They pass.")])
        self.await_quiet()
        other.execute("daybook", "sync")
        told = other.told()
        for part in ("From teammates", "use `python3 -B -m unittest`. [from Ann]", "Coupons now discount"):
            self.assertIn(part, told)
        for private in ("Zanzibar", "legacy", "charged too little", "AssertionError"):
            self.assertNotIn(private, told + self.dump())

        self.push(first, self.team.member("Cy", "*"), "git.example/acme/till", record("a", "Tills round coupons down"))
        tool = "mcp__plugin_daybook_memory__search"
        requests = other.session(["Look", call(tool, query="coupons"), say("Seen.")], allowed=tool)
        self.assertIn("Tills round coupons down", last_result(requests[-1]))
        self.team.close()
        requests = other.session(["Look", call(tool, query="coupons"), say("Seen.")], allowed=tool)
        self.assertIn("Coupons now discount", last_result(requests[-1]))

    def test_the_first_sync_on_a_terminal_shows_what_it_sends_and_asks(self):
        url, ann = self.team.serve(), self.teammate("Ann")
        ann.run("remember", "Staging is rebuilt every night")
        for answer, is_sent in (("n", False), ("y", True)):
            with Terminal([self.bin / "daybook", "sync", url, "--team"], ann.project, ann.env) as terminal:
                terminal.wait_for("[y/N]")
                self.assertIn(b"Staging is rebuilt every night", terminal.shown)
                terminal.type(answer)
                terminal.finish()
            self.assertEqual("Staging" in self.dump(), is_sent)

    def test_forgetting_and_retention_erase_everywhere_and_nothing_else(self):
        url = self.team.serve()
        ann, bob = self.teammate("Ann"), self.teammate("Bob", "--read-only")
        ids = {word: ann.json("remember", f"Keep the {word} dry")["id"] for word in ("gherkin", "quince", "walnut")}
        bob.run("remember", "Readers send nothing")
        cy = self.team.member("Cy", "*")
        self.push(url, cy, SHOP, record("old", "Keep the parsnip dry", at=1_600_000_000_000))
        for machine in (ann, bob):
            machine.run("sync", url, "--team")
        self.assertEqual(len(bob.titles()), 5)

        ann.run("forget", ids["gherkin"])
        self.assertIn("nothing is named", self.team.attempt("forget", "--yes").stderr)
        refused = self.team.attempt("forget", "--matching", "QUINCE")
        self.assertIn("Keep the quince dry", refused.stdout)
        self.assertIn("--yes", refused.stderr)
        self.team.run("forget", bob.json("search", "--team", "quince")[0]["id"], "--yes")
        self.assertIn("parsnip", self.team.run("retention", "365", "--yes"))
        self.assertIn(f"Erased here as on the server: #{ids['quince']}.", ann.run("sync"))
        bob.run("sync")
        self.push(url, cy, SHOP, record("old", "Keep the parsnip dry", at=1_600_000_000_000))
        for word in ("gherkin", "quince", "parsnip"):
            self.assertFalse(word in self.dump() or ann.has_on_disk(word) or bob.has_on_disk(word), word)
        self.assertEqual(ann.titles(), ["Keep the walnut dry"])
        self.assertEqual(bob.titles(), ["Keep the walnut dry", "Readers send nothing"])
        actions = {json.loads(line)["action"] for line in self.team.run("audit").splitlines()}
        self.assertEqual(actions, {"member-added", "push", "pull", "search", "erase", "retention-set"})

    def test_a_correction_reaches_the_author_and_is_erased_with_its_record(self):
        url, ann, bob = self.team.serve(), self.teammate("Ann"), self.teammate("Bob")
        own = ann.json("remember", "Staging is rebuilt at noon")["id"]
        for machine in (ann, bob):
            machine.run("sync", url, "--team")
        bob.run("correct", bob.json("list")[0]["id"], "Staging is rebuilt at midnight")
        for machine in (bob, ann):
            machine.run("sync")
        self.assertIn("midnight [from Bob]", ann.run("context"))
        found = bob.json("search", "--team", "staging")
        self.assertEqual([hit["title"] for hit in found], ["Staging is rebuilt at midnight"])
        ann.run("forget", own)
        ann.run("sync")
        self.assertNotIn("Staging", self.dump())

    def test_what_a_restored_backup_lacks_is_sent_again(self):
        url, ann, bob = self.team.serve(), self.teammate("Ann"), self.teammate("Bob")
        early = ann.json("remember", "Before the backup")["id"]
        ann.run("sync", url, "--team")
        backup = self.database.client("pg_dump", "--clean")
        ann.run("remember", "After the backup")
        ann.run("sync")
        self.team.end(url)
        self.database.sql(backup)
        self.team.serve(port=urlsplit(url).port)
        ann.run("forget", early)
        ann.run("sync")
        bob.run("sync", url, "--team")
        self.assertEqual(bob.titles(), ["After the backup"])

    def test_it_scrubs_again_names_the_author_itself_and_keeps_no_other_field(self):
        scrubber = self.folder / "pii.wasm"
        scrubber.write_bytes((REPOSITORY / "tests/guests/company_patterns.wasm").read_bytes())
        policy = self.folder / "policy.toml"
        digest = hashlib.sha256(scrubber.read_bytes()).hexdigest()
        policy.write_text(
            f'[[required_scrubbers]]\npath = "pii.wasm"\nsha256 = "{digest}"\nsettings.ticket = "TICKET-[0-9]+"'
        )
        self.team.env["DAYBOOK_POLICY"] = str(policy)
        url, token, key = self.team.serve(), self.team.member("Ann", SHOP), "ghp_" + secrets.token_hex(18)
        sent = record("a", f"Use {key} for TICKET-4711", author="The boss", command="cat plans", speaker="user")
        self.push(url, token, SHOP, sent)
        dump = self.dump()
        self.assertIn('["author","Ann"]', dump)
        for gone in (key, "TICKET-4711", "boss", "cat plans", '"user"', token):
            self.assertNotIn(gone, dump)

    def test_limits_are_refused_at_once(self):
        url, token = self.team.serve("--requests-per-minute", "8"), self.team.member("Ann", SHOP)
        push = {"project": SHOP, "machine": "m"}
        for status, body in (
            (413, {**push, "records": [record(str(number), "x") for number in range(501)]}),
            (413, {**push, "records": [record("a", "x" * 300_000)]}),
            (400, {**push, "records": [record("a'; --", "x")]}),
            (400, {**push, "project": "a\0b", "records": []}),
            (400, b"{"),
        ):
            self.assertEqual(ask(url, "/v1/push", token, body)[0], status)
        with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as raw:
            head = f"POST /v1/push HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {2**40}"
            raw.sendall(f"{head}\r\n\r\n".encode())
            self.assertIn(b" 413 ", raw.recv(100))
        self.push(url, token, SHOP, record("a", "A \0 null, a ' quote and a \\ slash"))
        self.assertIn("quote", ask(url, "/v1/search", token, {"query": "' quote & ! \\ :* \0", "limit": 5})[1])
        self.assertIn(429, [ask(url, "/v1/member", token)[0] for _ in range(8)])
        self.assertEqual(ask(url, "/v1/member", self.team.member("Bob", SECRET))[0], 200)

    def test_it_is_ready_only_with_its_database_and_finishes_a_request_before_it_stops(self):
        url, token = self.team.serve(), self.team.member("Ann", SHOP)
        self.database.stop()
        self.assertEqual([ask(url, route)[0] for route in ("/healthz", "/readyz")], [200, 503])
        self.database.start()
        self.assertEqual(ask(url, "/readyz")[0], 200)
        self.assertIn('daybook_requests_total{route="/readyz",status="503"} 1', ask(url, "/metrics")[1])
        body = json.dumps({"project": SHOP, "machine": "m", "records": [record("a", "Last words")]})
        with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as raw:
            head = f"POST /v1/push HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nExpect: 100-continue"
            raw.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode())
            self.assertIn(b" 100 ", raw.recv(100))
            self.team.instances[url].send_signal(signal.SIGTERM)
            time.sleep(0.3)
            raw.sendall(body.encode())
            self.assertIn(b" 200 ", raw.recv(100))
        self.assertEqual(self.team.instances[url].wait(), 0)
        self.database.sql("INSERT INTO migrations VALUES (999)")
        self.assertIn("a newer daybook-server", self.team.attempt("member", "list").stderr)

    def test_both_links_take_tls_and_verify_it_and_plain_http_stays_on_loopback(self):
        cert, key = str(self.folder / "cert.pem"), str(self.folder / "key.pem")
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext basicConstraints=CA:FALSE"
        names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
        subprocess.run([*request.split(), *names], check=True, capture_output=True)
        self.database.stop()
        self.database.settings = ["ssl=on", f"ssl_cert_file={cert}", f"ssl_key_file={key}"]
        self.database.start()
        self.team.env["DATABASE_URL"] += "?sslmode=verify-full"
        self.assertIn("certificate", self.team.attempt("member", "list").stderr)
        self.team.env["SSL_CERT_FILE"] = cert
        url, ann = self.team.serve("--tls-cert", cert, "--tls-key", key), self.teammate("Ann")
        self.assertIn("certificate", ann.attempt("login", url).stderr)
        ann.env["SSL_CERT_FILE"] = cert
        self.assertIn("received 0", ann.run("sync", url, "--team"))
        ann.run("sync", url, "--remove")
        self.assertIn("pass --team", ann.attempt("sync", url).stderr)
        self.assertIn("loopback only", self.team.attempt("serve", "--listen", "0.0.0.0:0").stderr)
        self.assertIn("plain HTTP", ann.attempt("login", "http://team.invalid").stderr)
