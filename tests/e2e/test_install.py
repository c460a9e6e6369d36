"""Installing, upgrading and removing, with the real client."""

import json
import os
import shutil

from machine import REPOSITORY, Machine


class Install(Machine):
    def test_the_plugin_and_the_marketplace_are_valid(self):
        self.execute("daybook", "install", "--no-import")
        for root in (REPOSITORY, self.data / "marketplace"):
            for folder in (root, root / "plugins/claude-code"):
                self.assertIn("passed", self.execute("claude", "plugin", "validate", "--strict", folder))

    def test_past_sessions_are_there_at_once(self):
        self.fix_the_coupon_bug()
        self.execute("daybook", "install", "--no-import")
        self.assertEqual(self.status()["sessions"], 0)
        self.execute("daybook", "install")
        self.assertNotIn("warning", self.execute("daybook", "doctor"))
        # The installed copy stands alone.
        (self.bin / "daybook").unlink()
        self.assert_knows_the_fix(self.told())

    def test_uninstall_restores_the_clients_settings_and_keeps_the_data(self):
        settings, own = self.home / ".claude/settings.json", {"env": {"EDITOR": "vi"}, "cleanupPeriodDays": 90}
        settings.parent.mkdir()
        settings.write_text(json.dumps(own))
        self.execute("daybook", "install")
        self.fix_the_coupon_bug()
        self.await_quiet()
        self.execute("daybook", "uninstall")
        self.assertEqual(json.loads(settings.read_text()), own)
        self.assertNotIn("daybook", self.told().lower())
        self.assertEqual(self.status()["prompts"], 1)

    def test_from_the_marketplace_alone_it_says_what_is_missing_and_then_links_it(self):
        self.execute("claude", "plugin", "marketplace", "add", REPOSITORY)
        self.execute("claude", "plugin", "install", "daybook@daybook")
        (self.bin / "daybook").rename(self.home / "elsewhere")
        self.told()
        self.assertIn("its program is not installed", self.output)
        (self.home / "elsewhere").rename(self.bin / "daybook")
        self.fix_the_coupon_bug()
        self.assert_knows_the_fix(self.told())

    def test_a_client_that_drops_a_hooks_arguments_is_named_and_never_blocked(self):
        (self.bin / "claude").unlink()
        (self.bin / "claude").symlink_to(os.environ["OLD_CLAUDE_BIN"])
        # It hands the hook's path to a shell as it is.
        self.env["DAYBOOK_HOME"] = str(self.home.parent / "data")
        self.assertIn("older than 2.1.139", self.execute("daybook", "install"))
        self.fix_the_coupon_bug()
        self.assert_knows_the_fix(self.told())

    def test_a_new_version_refreshes_the_plugin_and_the_compiled_components(self):
        self.execute("daybook", "install")
        hooks = self.data / "marketplace/plugins/claude-code/hooks/hooks.json"
        current = hooks.read_text()
        hooks.write_text(current.replace('"PostCompact"', '"Notification"'))
        shutil.rmtree(self.data / "cache")
        with (self.bin / "daybook").open("ab") as program:
            program.write(b"a newer build")
        self.told()
        self.await_quiet()
        self.assertEqual(hooks.read_text(), current)
        self.assertTrue((self.data / "bin/daybook").read_bytes().endswith(b"a newer build"))
        self.assertEqual(len(list((self.data / "cache").glob("*.cwasm"))), 3)
