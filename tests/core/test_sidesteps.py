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
