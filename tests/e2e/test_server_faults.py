"""The team server while things die and race."""

import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from team import SHOP, WithServer, ask, record

CLIENTS, ROUNDS = 50, 3


class Faults(WithServer):
    def wreak_havoc(self, urls, is_over):
        chance, kills = random.Random(1), 0
        while not is_over.wait(chance.uniform(1, 3)):
            kills += 1
            if kills % 3 == 0:
                self.database.kill()
                self.database.start()
            else:
                url = chance.choice(urls)
                self.team.end(url)
                self.team.serve(port=urlsplit(url).port)
        return kills

    def test_fifty_clients_end_equal_while_instances_and_the_database_are_killed(self):
        urls = [self.team.serve(), self.team.serve()]
        clients = [self.teammate(f"dev{number}") for number in range(CLIENTS)]

        def work(number):
            client, url = clients[number], urls[number % 2]
            doomed = client.json("remember", f"Doomed gherkin {number}")["id"]
            for turn in range(ROUNDS):
                client.run("remember", f"Note {turn} of {number}")
                client.attempt("sync", url, "--team")
                if turn == 1:
                    client.run("forget", doomed)

        def settle(number):
            clients[number].run("sync", urls[number % 2], "--team")

        is_over = threading.Event()
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            havoc = pool.submit(self.wreak_havoc, urls, is_over)
            try:
                list(pool.map(work, range(CLIENTS)))
            finally:
                is_over.set()
            self.assertGreaterEqual(havoc.result(), 3)
            for _ in range(2):
                list(pool.map(settle, range(CLIENTS)))
        expected = sorted(f"Note {turn} of {number}" for turn in range(ROUNDS) for number in range(CLIENTS))
        for client in clients:
            self.assertEqual(client.titles(), expected)
            self.assertFalse(client.has_on_disk("gherkin"))
        self.assertEqual(self.database.sql("SELECT count(content) FROM records"), str(len(expected)))
        self.assertNotRegex(self.dump().lower(), "doom|gherkin")

    def test_a_reader_misses_no_row_whose_commit_is_slow(self):
        first, second = self.team.serve(), self.team.serve()
        slow, quick, reader = (self.team.member(name, SHOP) for name in ("slow", "quick", "reader"))
        self.push(first, quick, SHOP, record("0", "Opening"))
        self.database.sql("""
            CREATE FUNCTION dawdle() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(2); RETURN NEW; END' LANGUAGE plpgsql;
            CREATE TRIGGER dawdle AFTER INSERT ON records FOR EACH ROW WHEN (NEW.member = 'slow')
            EXECUTE FUNCTION dawdle()
        """)
        seen, cursor = [], 0
        with ThreadPoolExecutor() as pool:
            pushes = [pool.submit(self.push, first, slow, SHOP, record("1", "Slow"))]
            while (
                not self.database.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
                and not pushes[0].done()
            ):
                time.sleep(0.02)
            pushes.append(pool.submit(self.push, second, quick, SHOP, record("2", "Quick")))
            is_last = False
            while not is_last:
                is_last = all(push.done() for push in pushes)
                page = json.loads(
                    ask(second, "/v1/pull", reader, {"project": SHOP, "machine": "r", "after": cursor})[1]
                )
                seen, cursor = seen + [change["id"] for change in page["changes"]], page["cursor"]
                time.sleep(0.05)
        self.assertEqual(seen, ["0", "1", "2"])
