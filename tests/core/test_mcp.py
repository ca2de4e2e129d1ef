"""`axiowl mcp`, through the official client."""

import json
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters, types
from mcp.client.stdio import stdio_client

from tests.core.folder_harness import FolderSession
from tests.rig import eventually


class Client:
    def __init__(self, portal, session):
        self.portal, self.session = portal, session

    def start(self, tool, by=None, **arguments):
        async def call():
            meta = by and {"session": by.id}
            result = await self.session.call_tool(f"axiowl_{tool}", arguments, meta=meta)
            return result.is_error, json.loads(result.content[0].text)

        return self.portal.start_task_soon(call)

    def call(self, tool, **arguments):
        failed, answer = self.start(tool, **arguments).result()
        assert not failed, answer
        return answer

    def error(self, tool, **arguments):
        failed, answer = self.start(tool, **arguments).result()
        assert failed, answer
        return answer["error"]


@contextmanager
def connect(box, *options, client="folder-client", python=sys.executable):
    server = StdioServerParameters(
        command=str(python), args=["-m", "axiowl", "mcp", *options], env=box.env
    )
    hello = types.Implementation(name=client, version="1")
    with (
        (box.root / "mcp.log").open("a") as log,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(stdio_client(server, log)) as streams,
        portal.wrap_async_context_manager(ClientSession(*streams, client_info=hello)) as session,
    ):
        portal.call(session.initialize)
        yield Client(portal, session)


@pytest.fixture
def mcp(box):
    with connect(box) as client:
        yield client


def test_a_mailbox_client_can_use_the_tools(box):
    with connect(box, "--as", "bot", client="anything") as bot:
        tools = {tool.name: tool for tool in bot.portal.call(bot.session.list_tools).tools}
        assert len(tools) == 14
        assert not any("from" in tool.input_schema["properties"] for tool in tools.values())
        assert bot.call("whoami")["display_name"] == "bot"
        assert (
            bot.call("list_agents")["state_root"]
            == bot.call("status")["state_root"]
            == str(box.state)
        )
        assert (bot.call("list_nodes"), bot.call("discover")["ok"]) == ({"nodes": []}, True)
        asked = bot.call("send_message", to="operator", body="may I?", expect_reply=True)[
            "message_id"
        ]
        assert box.json("inbox")[0]["vouched"]
        box.json("send", "--to", "bot", "--from", "operator", "--body", "yes", "--reply-to", asked)
        assert bot.call("wait", message_id=asked, **{"for": "reply"})["reply"]["body"] == "yes"
        sent = box.json("send", "--to", "bot", "--from", "operator", "--body", "more")["message_id"]
        assert [row["message_id"] for row in bot.call("list_pending")["incoming"]] == [sent]
        assert bot.call("fetch_message", message_id=sent)["body"] == "more"
        assert bot.call("ack", message_id=sent)["proof"] == "ack"
        assert "body: Field required" in bot.error("send_message", to="operator")


def test_a_configured_mailbox_stays_itself_when_it_is_renamed(box):
    with connect(box, "--as", "bot", client="anything") as bot:
        renamed = bot.call("rename_agent", name="robot")
        assert bot.call("whoami")["agent_id"] == renamed["agent_id"]


def test_a_model_gets_a_short_list_however_many_agents_have_names(box, mcp):
    names = "".join(f"box {number},mailbox\n" for number in range(120))
    (box.workspace / "agents.tsv").write_text(f"name,provider\n{names}")
    box.json("registry", "import")
    short, whole = mcp.call("list_agents"), mcp.call("list_agents", all=True)
    assert (len(short["agents"]), short["omitted"], len(whole["agents"])) == (100, 21, 121)


def test_with_no_identity_a_send_is_refused(box, mcp):
    assert "no session identity" in mcp.error("send_message", to="operator", body="hi")
    assert box.json("list", "messages") == []


def test_identity_is_the_hosts_on_every_call_whatever_the_arguments_claim(box, mcp):
    api, web = FolderSession(box.home, "api"), FolderSession(box.home, "web")
    claims = {"from": "api", "sender": "api", "session": api.id}
    senders = [
        mcp.call("send_message", by=s, to="operator", body="hi", **claims)["from"]
        for s in (web, api)
    ]
    assert senders == ["web", "api"]


def test_an_agent_reads_only_mail_that_it_sent_or_that_was_released_to_it(box, mcp):
    api, web, spy = (FolderSession(box.home, n, waiting="next_turn") for n in ("api", "web", "spy"))
    box.json("discover", "all")
    box.json("policy", "api", "hold")
    sent = mcp.call("send_message", by=web, to="api", body="secret")["message_id"]
    for tool in ("fetch_message", "message_status", "ack", "wait"):
        assert "no message of yours" in mcp.error(tool, by=spy, message_id=sent)
    assert "not been released" in mcp.error("fetch_message", by=api, message_id=sent)
    assert "secret" not in repr(
        [mcp.call("list_pending", by=api), mcp.call("message_status", by=api, message_id=sent)]
    )
    assert mcp.call("list_pending", by=web)["outgoing"][0]["waiting"] == "policy_hold"
    box.json("policy", "api", "accept")
    assert mcp.call("fetch_message", by=api, message_id=sent)["body"] == "secret"
    api.set(waiting=None)
    later = box.json("send", "--to", "api", "--from", "operator", "--body", "next", "--wait")[
        "message_id"
    ]
    assert api.ids() == [later]


def test_a_reply_goes_to_the_wait_or_to_the_session_but_never_both(box, mcp):
    api, web = (
        FolderSession(box.home, "api", mode="turn"),
        FolderSession(box.home, "web", mode="queue"),
    )

    def ask(text):
        asked = mcp.call("send_message", by=web, to="api", body=text)["message_id"]
        eventually(lambda: asked in api.ids(), "the question")
        return asked

    asked = ask("first")
    waiting = mcp.start("wait", by=web, message_id=asked, timeout=120, **{"for": "reply"})
    mcp.call("whoami", by=web)  # calls start in order, so the wait is under way
    mcp.call("send_message", by=api, to="web", body="one", reply_to=asked)
    assert waiting.result()[1]["reply"]["body"] == "one"

    asked = ask("second")
    reply = mcp.call("send_message", by=api, to="web", body="two", reply_to=asked)["message_id"]
    assert eventually(web.ids, "the reply") == [reply]
    assert mcp.call("wait", by=web, message_id=asked, **{"for": "reply"})["reply"]["body"] is None
    assert "gone to your session" in mcp.error("fetch_message", by=web, message_id=reply)


def test_an_agent_can_create_and_name_but_not_rename_another(box, mcp):
    boss = FolderSession(box.home, "untitled", workspace=str(box.tmp))
    assert mcp.call("register_agent", by=boss, name="chief")["display_name"] == "chief"
    assert mcp.call("rename_agent", by=boss, name="boss")["renamed_in_harness"]
    made = mcp.call("create_agent", by=boss, provider="folder", name="helper", body="begin")
    assert (made["workspace_path"], made["message"]["from"]) == (str(box.tmp), "boss")
    (helper,) = (row for row in box.json("list", "agents") if row["display_name"] == "helper")
    taken = {"provider": "folder", "session": helper["provider_session_id"]}
    assert "is called 'helper'" in mcp.error("register_agent", by=boss, name="mine", **taken)
