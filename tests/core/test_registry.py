"""Names, discovery and the list of agents."""

import re
import unicodedata

import pytest

from axiowl.providers import table


def test_a_target_is_a_name_in_any_spelling_an_alias_or_an_id(desk):
    api = desk.session("Café Straße")
    desk.json("registry", "alias", "café straße", "バックエンド")
    spellings = [
        unicodedata.normalize("NFD", "  CAFÉ STRASSE "),
        "バックエンド",
        api.id,
        desk.agent(api.id)["agent_id"],
        "Café Straße@local",
    ]
    sent = [desk.send(spelling) for spelling in spellings]
    desk.work()
    assert api.ids() == sent


@pytest.mark.parametrize(
    ("spelling", "provider"),
    [
        ("Claude", "claude_code_cli"),
        ("vscode-copilot", "vscode_copilot_backed"),
        (" Codex-CLI", "codex_cli"),
    ],
)
def test_provider_spellings_are_normalised(spelling, provider):
    assert table.normalise(spelling) == provider


def test_a_given_name_wins_over_a_title_which_wins_over_an_alias(desk):
    former = desk.session(title="api")
    desk.json("discover", "all")
    former.set(title="something else")
    desk.json("discover", "all")
    by_alias = desk.send("api")
    titled = desk.session(title="api")
    desk.json("discover", "all")
    by_title = desk.send("api")
    named = desk.session("api", condition="closed")
    by_name = desk.send("api", "hello", "--resume")
    desk.work()
    assert (former.ids(), titled.ids(), named.ids()) == ([by_alias], [by_title], [by_name])


def test_a_named_session_keeps_one_row_through_a_restart_and_a_new_title(desk):
    api = desk.session("api", title="first", seat="10")
    api.set(title="second", seat="11")
    assert desk.json("discover", "folder")["total_rows"] == 1
    sent = desk.send("api")
    desk.work()
    assert (api.ids(), desk.agent("api")["aliases"]) == ([sent], ["first", "second"])


def test_of_two_sessions_with_one_title_only_the_right_one_gets_the_reply(desk):
    api = desk.session("api")
    first, second = (desk.session(title="work", workspace="/w") for _ in range(2))
    desk.send("api", by=second)
    desk.work()
    error = desk.receipt("work", status=1)["error"]
    assert all(desk.agent(session.id)["agent_id"] in error for session in (first, second))
    to, reply_to = re.search(r'to="(\w+)" and reply_to="(.+)"', api.texts()[0]).groups()
    reply = desk.send(to, "done", "--reply-to", reply_to, by=api)
    second.set(condition="closed")
    desk.run_tasks()
    only_open = desk.send("work")
    second.set(condition="idle")
    desk.work()
    assert (first.ids(), second.ids()) == ([only_open], [reply])


def test_an_unknown_target_gets_one_targeted_discovery(desk):
    fresh = desk.session(title="fresh")
    sent = desk.send("fresh")
    desk.work()
    assert fresh.ids() == [sent]
    assert "registry_target_found_after_targeted_discovery" in [
        row["event"] for row in desk.log("events.jsonl")
    ]


def test_a_providers_name_as_target_lists_its_open_sessions_this_workspace_first(desk):
    desk.session("far", workspace="/elsewhere")
    desk.session("near", workspace=str(desk.sandbox.workspace))
    desk.session("shut", condition="closed")
    advice = desk.receipt("folder", status=1)["next_step"]
    assert (advice.index("near") < advice.index("far"), "shut" in advice) == (True, False)


def test_made_up_names_lengthen_until_they_differ(desk):
    for ending in ("aaaa", "bbbb"):
        desk.session(session_id=f"019a2b3c-4d5e-{ending}")
    desk.json("discover", "all")
    names = {row["display_name"] for row in desk.json("list", "agents", "--provider", "folder")}
    assert names == {"folder-019a2b3c", "folder-019a2b3c4"}


@pytest.mark.parametrize("state", [{"no_route": "its store is gone"}, {"retired": True}, None])
def test_a_row_without_a_route_is_known_but_errs_at_route_resolved(desk, state):
    api = desk.session("api")
    if state:
        api.set(**state)
        desk.json("discover", "all")
    else:
        desk.json("registry", "disable", "api")
    last = desk.status(desk.send("api", status=1))["stages"][-1]
    assert (last["stage"], last["result"]) == ("route_resolved", "error")
    assert [row["display_name"] for row in desk.json("list", "agents")] == ["operator"]
    assert desk.agent("api")["not_sendable_because"]


def test_the_list_is_short_and_shows_what_is_so_now(desk):
    for number in range(30):
        desk.session(title=f"old {number}", condition="closed")
    gone = desk.session(title="gone")
    desk.session("named", condition="closed")
    desk.session(title="here", workspace=str(desk.sandbox.workspace))
    gone.set(condition="closed")
    rows = desk.json("list", "agents")
    assert [row["display_name"] for row in rows[:3]] == ["here", "operator", "named"]
    assert (len(rows), desk.agent("gone")["condition"]) == (23, "closed")
    assert "and 11 more" in desk.run("list", "agents").stdout
    assert [row["display_name"] for row in desk.json("list", "agents", "--here")] == ["here"]


def test_a_session_that_was_never_seen_is_unstarted(desk):
    add = ("registry", "add-agent", "--name", "later", "--provider", "folder", "--session", "s1")
    assert desk.json(*add)["condition"] == "unstarted"
    sent = desk.send("later")
    desk.work()
    assert desk.standing(sent) == ("accepted_by_axiowl", "session_closed")
    later = desk.session(session_id="s1")
    desk.work()
    assert later.ids() == [sent]


def test_an_agent_with_waiting_mail_cannot_be_removed_unawares(desk):
    desk.session("api", condition="closed")
    sent = desk.send("api")
    assert "still wait" in desk.json("registry", "remove", "api", status=1)["error"]
    desk.json("resolve", "--agent", "api", "abandon")
    desk.json("registry", "remove", "api")
    assert (desk.status(sent)["to"], desk.json("discover", "all")["new_rows"]) == ("api", 1)
