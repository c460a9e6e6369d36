"""Search, through the real client and the official MCP SDK's client."""

import asyncio
import json
import os
import re

from machine import REPOSITORY, Machine, call, last_result, messages, say
from mcp import Client, StdioServerParameters

TOOL = "mcp__plugin_daybook_memory__"


def first_id(text):
    return int(re.search(r"#(\d+)", text)[1])


class Search(Machine):
    def test_the_client_searches_then_reads_the_timeline_and_the_detail(self):
        self.execute("daybook", "install")
        self.fix_the_coupon_bug()
        step = [
            "/daybook:search what's wrong with the customers' coupons?",
            call("ToolSearch", query=f"select:{TOOL}search,{TOOL}timeline,{TOOL}get_observations"),
            call(TOOL + "search", query="what's wrong with the customers' coupons?"),
            lambda request: call(TOOL + "timeline", anchor=first_id(last_result(request))),
            lambda request: call(TOOL + "get_observations", ids=[first_id(last_result(request))]),
            say("Shipping was discounted too."),
        ]
        asked, _, found, around, detail = self.session(step, allowed="Read")
        self.assertIn("what's wrong with the customers' coupons?", messages(asked))
        self.assertIn("Coupons now discount", last_result(found))
        self.assertIn("← anchor", last_result(around))
        self.assertIn("Error seen: ", last_result(detail))
        # The server is gone, and the search was not remembered.
        self.await_quiet()
        self.assertEqual([self.status()[key] for key in ("prompts", "tool_calls")], [1, 4])

    def test_the_skill_is_offered_briefly_and_loads_when_used(self):
        self.execute("claude", "plugin", "marketplace", "add", REPOSITORY)
        self.execute("claude", "plugin", "install", "daybook@daybook")
        before, after = self.session(["Hello", call("Skill", skill="daybook:mem-search"), say("Hi.")], allowed="Skill")
        self.assertIn("daybook:mem-search", messages(before))
        self.assertNotIn("Timeline by query", messages(before))
        self.assertIn("Timeline by query", messages(after))
        self.assertIn(TOOL + "search", json.dumps(before))

    def test_the_sdks_client_finds_a_paraphrase_with_the_real_model(self):
        self.execute("daybook", "install")
        self.fix_the_coupon_bug()
        question = {"query": "voucher price reduction applied to delivery fee"}

        async def converse():
            program = str(self.bin / "daybook")
            async with Client(
                StdioServerParameters(command=program, args=["mcp"], env=self.env, cwd=self.project)
            ) as client:

                async def ask(name, arguments):
                    result = await client.call_tool(name, arguments)
                    self.assertFalse(result.is_error, result)
                    return result.content[0].text

                names = [tool.name for tool in (await client.list_tools()).tools]
                self.assertEqual(names[:3], ["search", "timeline", "get_observations"])
                self.assertIn("Nothing matches", await ask("search", question))
                self.execute("daybook", "process")
                self.execute("daybook", "semantic", "enable", "--from", os.environ["MODEL_DIR"])
                found = await ask("search", question)
                self.assertIn("Coupons now discount", found)
                self.assertIn("Nothing matches", await ask("search", {"query": "giraffes of the savanna"}))
                self.assertIn("← anchor", await ask("timeline", {"anchor": first_id(found)}))
                self.assertIn("cart.py", await ask("get_observations", {"ids": [first_id(found)]}))
                self.execute("daybook", "semantic", "disable")
                self.assertIn("Nothing matches", await ask("search", question))

        asyncio.run(converse())
