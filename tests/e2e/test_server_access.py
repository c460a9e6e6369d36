"""Every route of the team server, as everyone who must not get in."""

import base64
import hmac
import json
import re
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from machine import REPOSITORY
from team import SECRET, SHOP, WithServer, ask, record

PUBLIC = ("/v1/server", "/healthz", "/readyz", "/metrics")


def encoded(data):
    return base64.urlsafe_b64encode(data if isinstance(data, bytes) else json.dumps(data).encode()).decode().strip("=")


def openssl(*arguments, given=b""):
    return subprocess.run(["openssl", *arguments], input=given, check=True, capture_output=True).stdout


def guarded(project):
    return {
        "/v1/member": None,
        "/v1/pull": {"project": project, "machine": "x", "after": 0},
        "/v1/push": {"project": project, "machine": "x", "records": [record("b", "Planted")]},
        "/v1/search": {"query": "the takeover of coupons", "limit": 10},
    }


class Issuer(ThreadingHTTPServer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = self.server.url
            keys = {"keys": [{"kty": "strange"}, *self.server.keys]}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps(keys if self.path == "/keys" else {"issuer": url, "jwks_uri": f"{url}/keys"}).encode()
            )

        def log_message(self, *_):
            pass

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url, self.folder, self.keys = f"http://127.0.0.1:{self.server_port}", folder, []
        for name in ("first", "next", "forger"):
            openssl("genrsa", "-out", folder / name, "2048")
        self.publish("first")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def publish(self, name):
        modulus = openssl("rsa", "-in", self.folder / name, "-noout", "-modulus").decode().strip().split("=")[1]
        self.keys = [{"kty": "RSA", "kid": name, "n": encoded(bytes.fromhex(modulus)), "e": "AQAB"}]

    def token(self, key="first", kid="first", alg="RS256", **changes):
        claims = {"iss": self.url, "aud": "daybook", "sub": "7", "exp": int(time.time()) + 600, "groups": ["shop"]}
        claims = {name: value for name, value in {**claims, **changes}.items() if value is not None}
        signed = f"{encoded({'alg': alg, 'kid': kid})}.{encoded(claims)}".encode()
        signature = {
            "RS256": openssl("dgst", "-sha256", "-sign", self.folder / key, given=signed),
            "HS256": hmac.digest(openssl("rsa", "-in", self.folder / key, "-pubout"), signed, "sha256"),
            "none": b"",
        }
        return f"{signed.decode()}.{encoded(signature[alg])}"


class Access(WithServer):
    def setUp(self):
        super().setUp()
        self.issuer = Issuer(self.folder)
        self.addCleanup(self.issuer.server_close)
        self.addCleanup(self.issuer.shutdown)
        oidc = ["--oidc-issuer", self.issuer.url, "--oidc-audience", "daybook", "--oidc-group", f"shop={SHOP}"]
        self.url = self.team.serve(*oidc, "--oidc-reader-group", "cn=audit=git.example/acme/*")
        self.boss = self.team.member("Boss", "*")
        self.push(self.url, self.boss, SHOP, record("a", "Coupons skip shipping"))

    def answers(self, token, project):
        return {route: ask(self.url, route, token, body) for route, body in guarded(project).items()}

    def statuses(self, token, project):
        return [status for status, _ in self.answers(token, project).values()]

    def test_this_file_knows_every_route(self):
        routes = re.findall(r'\.route\("([^"]+)"', (REPOSITORY / "host/server/routes.rs").read_text())
        self.assertCountEqual(routes, [*PUBLIC, *guarded(SHOP)])

    def test_a_bad_token_opens_no_route(self):
        removed, expired = self.team.member("Gone", "*"), self.team.member("Late", "*", "--expires", "1h")
        for token in (removed, expired):
            self.assertEqual(ask(self.url, "/v1/member", token)[0], 200)
        self.team.run("member", "remove", "Gone")
        self.database.sql("UPDATE members SET expires_at = expires_at - 3600000")
        sign, now = self.issuer.token, int(time.time())
        head, _, signature = sign().split(".")
        bad = {
            "none": None,
            "guessed": self.boss[:-8] + "x" * 8,
            "its hash": self.database.sql("SELECT token_sha256 FROM members WHERE name = 'Boss'"),
            "removed": removed,
            "expired member": expired,
            "forged": sign(key="forger"),
            "unknown key": sign(key="forger", kid="forger"),
            "altered": f"{head}.{sign(sub='8').split('.')[1]}.{signature}",
            "unsigned": sign(alg="none"),
            "signed with the public key": sign(alg="HS256"),
            "expired": sign(exp=now - 120),
            "endless": sign(exp=None),
            "early": sign(nbf=now + 300),
            "wrong audience": sign(aud="payroll"),
            "no audience": sign(aud=None),
            "wrong issuer": sign(iss="https://other.invalid"),
        }
        for name, token in bad.items():
            self.assertEqual(self.statuses(token, SHOP), [401] * 4, name)
        self.assertNotIn("Planted", self.dump())

    def test_nothing_of_a_foreign_project_shows_not_even_that_it_exists(self):
        askers = {
            "outsider": (self.team.member("Out", "git.example/acme-evil/*"), [200, 403, 403, 200]),
            "in no group": (self.issuer.token(sub="1", groups=[]), [200, 403, 403, 200]),
            "reader": (self.team.member("Reader", SHOP, "--read-only"), [200, 200, 403, 200]),
            "in a readers' group": (self.issuer.token(sub="2", groups=["cn=audit"]), [200, 200, 403, 200]),
            "writer": (self.team.member("Writer", SHOP), [200] * 4),
            "in a writers' group": (self.issuer.token(email="dee@acme.example"), [200] * 4),
        }
        for name, (token, expected) in askers.items():
            self.assertEqual(self.statuses(token, SHOP), expected, name)
            self.assertEqual("Coupons" in str(self.answers(token, SHOP)), expected[1] == 200, name)

        def all_that_shows():
            own = [ask(self.url, "/v1/pull", token, guarded(SHOP)["/v1/pull"]) for token, _ in askers.values()]
            return own + [self.answers(token, SECRET) for token, _ in askers.values()]

        before = all_that_shows()
        self.push(self.url, self.boss, SECRET, *[record(str(n), "The takeover of coupons") for n in range(300)])
        self.assertEqual(all_that_shows(), before)
        self.assertIn("takeover", str(self.answers(self.boss, SECRET)))
        for route in PUBLIC:
            self.assertNotRegex(ask(self.url, route)[1], r"git\.example|Boss|record|project")

    def test_nobody_changes_or_erases_anothers_record(self):
        namesake = self.issuer.token(sub="Boss")
        for token in (self.team.member("Writer", SHOP), namesake):
            self.push(self.url, token, SHOP, record("a", "Coupons are free"))
            self.push(self.url, token, SHOP, {**record("a", ""), "content": None})
        self.assertIn("Coupons skip shipping", self.dump())

    def test_a_new_key_of_the_issuer_is_fetched_and_its_old_one_dropped(self):
        self.assertEqual(ask(self.url, "/v1/member", self.issuer.token())[0], 200)
        self.issuer.publish("next")
        fresh, deadline = self.issuer.token("next", "next"), time.monotonic() + 60
        while ask(self.url, "/v1/member", fresh)[0] != 200 and time.monotonic() < deadline:
            time.sleep(0.5)
        self.assertEqual([ask(self.url, "/v1/member", it)[0] for it in (fresh, self.issuer.token())], [200, 401])
