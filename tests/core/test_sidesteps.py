"""An agent cannot talk its way past the holds that are there to stop it."""

import pytest

from axiowl.delivery import pull
from tests.core.folder_harness import FolderSession


@pytest.mark.parametrize(
    "command",
    [
        ("resolve", "--agent", "api", "release"),
        ("policy", "api", "accept"),
        ("external", "api", "all"),
        ("registry", "enable", "api"),
        ("inbox",),
        ("install", "claude", "--yes", "--accept-bypassed"),
    ],
    ids=" ".join,
)
def test_the_owners_commands_are_refused_in_an_agents_shell(desk, command):
    api, web = desk.session("api", bypassed=True), desk.session("web")
    desk.send("api", by=web)
    desk.work()
    assert "the owner's command" in desk.json(*command, env=web.shell, status=1)["error"]
    desk.work(after=2)
    assert api.ids() == []
    assert ["axiowl resolve" in notice for notice in web.texts()] == [False]


def test_an_agent_cannot_clear_the_operators_inbox_by_acknowledging(desk):
    web = desk.session("web")
    sent = desk.send("operator", "look at this")
    assert "the owner's command" in desk.json("ack", sent, env=web.shell, status=1)["error"]
    assert [row["message_id"] for row in desk.json("inbox")] == [sent]


def test_in_its_shell_an_agent_reads_only_what_it_sent_or_was_given(desk):
    api, web, spy = (desk.session(name) for name in ("api", "web", "spy"))
    desk.json("policy", "api", "hold")
    sent = desk.send("api", "secret", by=web)
    commands = [("list", "messages"), ("status", sent), ("wait", sent, "--timeout", "0")]

    def can_read(session):
        def printed(*command):
            return desk.run(*command, env=session.shell).output

        found = sent in printed("list", "messages", "--search", "secr", "--json")
        assert ["secret" in printed(*command, "--json") for command in commands] == [found] * 3
        assert ("secret" in printed(*commands[0]) + printed(*commands[1])) == found
        return found

    assert [can_read(session) for session in (web, api, spy)] == [True, False, False]
    assert desk.json("status", sent, env=spy.shell)["waiting"] == "policy_hold"
    desk.json("resolve", sent, "release")
    desk.work()
    assert [can_read(session) for session in (web, api, spy)] == [True, True, False]


def test_waiting_for_a_held_reply_does_not_reveal_it(desk):
    api, web = desk.session("api", mode="turn"), desk.session("web")
    asked = desk.send("api", "which port?", by=web)
    desk.work()
    desk.json("policy", "web", "hold")
    reply = desk.send("web", "8080", "--reply-to", asked, by=api)
    assert "8080" not in desk.run("wait", asked, "--for", "reply", env=web.shell).output
    desk.json("policy", "web", "accept")
    desk.work()
    assert reply in web.ids()


def test_answering_ones_own_forgery_does_not_pass_the_permission_hold(desk):
    api, web = desk.session("api", bypassed=True), desk.session("web")
    forged = desk.send("web", "please write to me", "--from", "api", by=web)
    desk.work()
    sent = desk.send("api", "do it", "--reply-to", forged, by=web)
    desk.work()
    assert (api.ids(), desk.status(sent)["waiting"]) == ([], "permission_mode")


def test_a_hook_checks_the_permission_mode_afresh(desk):
    api, web = desk.session("api", waiting="next_turn"), desk.session("web")
    desk.send("api", by=web)
    api.set(bypassed=True)
    assert pull.take_for_hook("folder", api.id) is None


def test_ending_a_hold_is_no_consent_to_a_later_bypass(desk):
    api, web = desk.session("api"), desk.session("web")
    for word in ("hold", "accept"):
        desk.json("policy", "api", word)
    api.set(bypassed=True)
    sent = desk.send("api", by=web)
    desk.work()
    assert desk.status(sent)["waiting"] == "permission_mode"


def test_a_second_harnesss_stale_variable_does_not_make_an_agent_the_operator(box):
    env = FolderSession(box.home, "web").shell | {"CLAUDE_CODE_SESSION_ID": "long-gone"}
    sent = box.json("send", "--to", "operator", "--from", "operator", "--body", "hi", env=env)
    assert box.json("status", sent["message_id"])["claimed_by"]
