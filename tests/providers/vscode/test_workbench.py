"""The bridge in the real workbench. The tests share one, and each leaves no tab open."""

import json
from contextlib import closing

import pytest

from axiowl.providers.edge import Letter, NotNow, Seen
from axiowl.providers.plumbing.bridge import client, roster
from tests.rig import Fail, ModelServer, Sandbox, Say, Session, Tool, eventually, unique
from tests.rig.harnesses.vscode import VSCode
from tests.rig.harnesses.vscode_parts.workbench import Window
from tests.rig.mail import Mail, reply, writes

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("vscode-workbench")]

IS_EDITING = "Boolean(document.querySelector('.interactive-request .monaco-editor'))"


class Desk:
    def __init__(self, sandbox, model):
        self.sandbox, self.model, self.mail = sandbox, model, Mail(sandbox)
        self.code = VSCode(sandbox, model).start()
        self.window = self.code.window()
        self.a, self.b = self.code.open(), self.code.open()
        sandbox.json("discover", "vscode")

    def deliver(self, session, text=None, *options):
        """Send, and expect one clean write that this chat's model reads."""
        text = text or unique()
        return self.expect(self.mail.send(session.id, text, *options), session, text)

    def expect(self, receipt, session, text):
        status = self.mail.wait_for_proof(receipt, "turn")
        assert (status["state"], writes(status)) == ("accepted_by_provider", 1), status["reason"]
        assert self.model.count(text) == self.model.count(text, session.id) == 1
        return status

    def expect_wait(self, receipt, words):
        status = self.mail.wait_until(receipt, lambda s: words in json.dumps(s), f"{words!r}")
        assert (status["state"], writes(status)) == ("accepted_by_axiowl", 0)

    def expect_tabs(self, tabs):
        """The bridge may be having a last look at how a turn ended."""
        eventually(lambda: self.window.tabs() == tabs, f"{tabs}", explain=self.window.tabs)

    def bridge(self):
        with self.sandbox.as_environment():
            running = eventually(lambda: [b for b in roster.running("vscode") if self._is_ours(b)])
        return closing(client.Connection(running[0].address))

    def _is_ours(self, bridge):
        return bridge.pid == self.window.pid


@pytest.fixture(scope="module")
def _desk():
    with Sandbox() as sandbox, ModelServer() as model:
        yield Desk(sandbox, model)


@pytest.fixture
def desk(_desk):
    yield _desk
    _desk.model.reset()
    with _desk.window.in_use():
        _desk.window.run("workbench.action.files.saveAll")
        _desk.window.run("workbench.action.closeAllGroups")


def test_thirty_alternating_sends_each_land_in_the_right_chat_in_order(desk):
    letters = [((desk.a, desk.b)[number % 2], unique(f"letter{number}")) for number in range(30)]
    receipts = [desk.mail.send(session.id, text) for session, text in letters]
    for receipt, (session, text) in zip(receipts, letters, strict=True):
        desk.expect(receipt, session, text)
    for chat in (desk.a, desk.b):
        read = "".join(desk.code.received(chat))
        places = [read.index(text) for session, text in letters if session is chat]
        assert places == sorted(places)
    desk.expect_tabs([[]])


def test_each_of_two_windows_gets_only_its_own_chats_mail(desk):
    other = desk.code.open(workspace=desk.sandbox.directory("second"))
    letters = [(session, unique()) for session in (other, desk.a, other, desk.a)]
    receipts = [desk.mail.send(session.id, text) for session, text in letters]
    for receipt, (session, text) in zip(receipts, letters, strict=True):
        desk.expect(receipt, session, text)
    assert desk.mail.agent(other)["workspace_path"] == str(other.workspace)
    with desk.bridge() as bridge, pytest.raises(client.DeclinedError, match="no such chat"):
        bridge.ask("ready", client.Done, 60, session=other.id)

    twin = Window(desk.code.workbench, other.workspace)
    eventually(lambda: desk.mail.agent(other)["condition"] == "inactive", "the twin to be seen")
    receipt = desk.mail.send(other.id, text := unique())
    desk.expect_wait(receipt, "close all but one")
    twin.close()
    desk.expect(receipt, other, text)
    desk.code.close(other)


def test_a_window_whose_browser_has_stopped_is_not_taken_for_open(desk):
    desk.window.page.call("Debugger.enable")
    desk.window.page.call("Debugger.pause")
    try:
        eventually(lambda: desk.mail.agent(desk.a)["condition"] == "closed", "the silence to show")
        receipt = desk.mail.send(desk.a.id, text := unique())
        desk.expect_wait(receipt, "session_closed")
    finally:
        desk.window.page.call("Debugger.disable")
    desk.expect(receipt, desk.a, text)


def test_an_unknown_id_opens_no_chat_and_its_mail_waits(desk):
    where = ("--provider", "vscode", "--session", unique("missing"))
    desk.sandbox.json("registry", "add-agent", "--name", "ghost", *where)
    desk.expect_wait(desk.mail.send("ghost", text := unique()), "session_closed")
    desk.deliver(desk.a)
    assert desk.model.count(text) == 0
    desk.expect_tabs([[]])


def test_a_file_that_vs_code_cannot_load_gets_no_write_in_the_chat_shown_instead(desk):
    folder = next(desk.code.workbench.user.rglob(f"chatSessions/{desk.a.id}.jsonl")).parent
    (folder / "damaged.jsonl").write_text("not a chat\n")
    with desk.bridge() as bridge, pytest.raises(client.DeclinedError, match="another chat"):
        bridge.ask("ready", client.Done, 60, session="damaged")
    (folder / "damaged.jsonl").unlink()
    desk.expect_tabs([[]])


def test_a_body_that_starts_with_a_command_changes_no_permission(desk):
    before = desk.code.settings(desk.a)
    desk.deliver(desk.a, f"/autoApprove {unique()}")
    desk.deliver(desk.a, f"@cli /rename {unique()}")
    with desk.bridge() as bridge:
        bridge.ask("ready", client.Done, 60, session=desk.a.id)
        (report,) = bridge.send(desk.a.id, Letter("id", " /autoApprove", None, ""), {}, 60)
    assert report.seen is Seen.REFUSED
    assert desk.code.settings(desk.a) == before
    assert "default" in before


def test_a_reply_over_mcp_comes_from_the_chat_that_was_asked(desk):
    question = unique("question")

    def whoami(session):
        return desk.code.run_turn(session, Tool("axiowl_whoami"))[0]

    eventually(lambda: "mcp_axiowl_axiowl_whoami" in desk.code.tools(desk.a), "the MCP server")
    for session in (desk.a, desk.code.open_older_copilot_session()):
        assert session.id in whoami(session)
    rule = desk.model.on(question, reply("42"), Say())
    receipt = desk.mail.send(desk.b.id, question, "--expect-reply")
    desk.mail.wait_for_proof(receipt, "transcript")
    desk.code.approve(desk.b, lambda: rule.results)
    desk.mail.wait_for_proof(receipt, "reply")
    (answer,) = desk.mail.history("--thread", receipt["message_id"], "--search", "42")[-1:]
    status = desk.mail.status(answer)
    assert (status["body"], status["vouched"]) == ("42", True)
    assert status["from_id"] == desk.mail.agent(desk.b)["agent_id"]


def test_nothing_moves_while_the_user_is_at_the_window(desk):
    with desk.window.in_use():
        receipt = desk.mail.send(desk.a.id, text := unique())
        desk.expect_wait(receipt, "window is in use")
        assert desk.window.tabs() == [[]]
    desk.expect(receipt, desk.a, text)


def test_a_user_who_comes_back_just_before_the_submit_stops_it(desk):
    with desk.bridge() as bridge:
        bridge.ask("ready", client.Done, 60, session=desk.a.id)
        desk.window.take_focus()
        with pytest.raises(NotNow, match="in use"):
            bridge.send(desk.a.id, Letter("id", text := unique(), None, ""), {}, 60)
    assert text not in desk.code.screen(desk.a)


def test_another_chat_that_takes_the_focus_before_the_submit_gets_nothing(desk):
    with desk.bridge() as bridge:
        bridge.ask("ready", client.Done, 60, session=desk.a.id)
        desk.code.show(desk.b)
        with pytest.raises(NotNow, match="took the focus"):
            bridge.send(desk.a.id, Letter("id", text := unique(), None, ""), {}, 60)
    assert text not in desk.code.screen(desk.a) + desk.code.screen(desk.b)


@pytest.mark.parametrize("covered", [True, False], ids=["behind-a-file", "in-front"])
def test_tabs_focus_and_unsaved_work_are_as_they_were(desk, covered):
    """The second group's editor is younger than the chat's input, which could take its keys."""
    left, right = unique("left"), unique("right")
    for name in (left, right):
        (desk.sandbox.workspace / name).write_text("text")
    with desk.window.in_use():
        desk.code.show(desk.a)
        if covered:
            desk.window.show_file(left, column=1)
        desk.window.show_file(right, column=2)
        desk.window.page.call("Input.insertText", text="unsaved ")
        before = desk.window.tabs()
    for session in (desk.a, desk.b):  # one has a tab in the other group; one has none
        desk.deliver(session)
        desk.expect_tabs(before)
    with desk.window.in_use():
        desk.window.page.call("Input.insertText", text="work ")
        text = "return vscode.window.activeTextEditor.document.getText()"
        eventually(lambda: desk.window.script(text) == "unsaved work text", "typing to go on")
    assert "Inspection" not in json.dumps(desk.code.inspect(desk.b)["requests"])


def test_tabs_that_cannot_be_put_back_make_the_delivery_degraded(desk):
    (desk.sandbox.workspace / "new").touch()
    with desk.bridge() as bridge:
        bridge.ask("ready", client.Done, 60, session=desk.a.id)
        desk.window.show_file("new", column=2, preserveFocus=True)
        reports = bridge.send(desk.a.id, Letter("id", text := unique(), None, ""), {}, 60)
    assert [report.seen for report in reports] == [Seen.IN_TRANSCRIPT, Seen.DEGRADED]
    assert desk.model.wait_for(text).session == desk.a.id


def test_a_request_that_the_user_is_editing_is_not_replaced(desk):
    session = desk.code.open()
    with desk.window.in_use():
        desk.code.show(session)
        eventually(lambda: desk.window.page.click(".interactive-request .rendered-markdown"))
        eventually(lambda: desk.window.page.evaluate(IS_EDITING), "the edit to begin")
    desk.deliver(session)
    first, _ = desk.code.inspect(session)["requests"]
    assert first["message"]["text"].startswith("hello")


def test_a_chat_in_the_side_panel_gets_its_mail_and_keeps_its_draft(desk):
    session, draft = desk.code.open(), "two lines\nof a draft"
    with desk.window.in_use():
        desk.code.show(session)
        desk.window.run("workbench.action.chat.openInSidebar")
        desk.window.run("workbench.action.chat.open", {"query": draft, "isPartialQuery": True})
    desk.deliver(session, text := unique())
    with desk.window.in_use():
        assert desk.window.tabs() == [[]]
        eventually(lambda: text in (shown := desk.window.text()) and "of a draft" in shown)
    assert desk.code.inspect(session)["inputState"]["inputText"] == draft
    assert desk.model.count("of a draft") == 0


def test_a_draft_with_an_attachment_holds_the_mail_until_it_is_sent(desk):
    (desk.sandbox.workspace / "notes").write_text("notes")
    session = desk.code.open()
    with desk.code.looking_at(session) as window:
        attach = (
            "await run('workbench.action.chat.open', {attachFiles: [vscode.Uri.file(args[0])]})"
        )
        window.script(attach, str(desk.sandbox.workspace / "notes"))
    receipt = desk.mail.send(session.id, text := unique())
    desk.expect_wait(receipt, "attachments")
    desk.code.type_prompt(session, unique("prompt"))
    desk.expect(receipt, session, text)
    mine, letter = desk.code.inspect(session)["requests"][-2:]
    assert [len(turn["variableData"]["variables"]) for turn in (mine, letter)] == [1, 0]


def test_an_agents_mail_to_a_chat_that_bypasses_approvals_is_held(desk):
    session = desk.code.open()
    with desk.window.in_use():
        desk.code.show(session)
        desk.window.run("workbench.action.chat.submit", {"inputValue": "/autoApprove"})
        eventually(lambda: "Bypass Approvals" in desk.window.text(), explain=desk.window.text)
    sender = desk.mail.agent(desk.a)["agent_id"]
    receipt = desk.mail.send(session.id, text := unique(), sender=sender)
    desk.expect_wait(receipt, "permission_mode")
    desk.sandbox.json("resolve", receipt["message_id"], "release")
    desk.expect(receipt, session, text)


def test_a_failed_turn_is_told_to_a_sender_who_expects_a_reply(desk):
    session = desk.code.open()
    desk.model.on(text := unique(), Fail())
    assert "failed" in desk.deliver(session, text, "--expect-reply")["unanswered"]


def test_a_chat_is_created_written_to_and_renamed_without_asking_a_model(desk):
    asked = len(desk.model.requests)
    created = desk.sandbox.json("create", "--provider", "vscode", "--name", "büilder one")
    session = Session(created["provider_session_id"], desk.sandbox.workspace)
    assert desk.code.inspect(session)["customTitle"] == "büilder one"
    assert len(desk.model.requests) == asked
    desk.deliver(session)
    desk.code.type_draft(session, "a draft")
    assert desk.sandbox.json("rename", "büilder one", "reviewer")["renamed_in_harness"]
    chat = desk.code.inspect(session)
    assert (chat["customTitle"], chat["inputState"]["inputText"]) == ("reviewer", "a draft")
    assert len(desk.model.requests) == asked + 1
    desk.expect_tabs([[]])


def test_an_older_copilot_session_takes_the_same_steps_and_waits_while_busy(desk):
    session = desk.code.open_older_copilot_session()
    assert desk.deliver(session)["provider"] == "vscode_copilot_backed"
    with desk.window.in_use():
        desk.code.show(session)
    with desk.code.busy(session):
        receipt = desk.mail.send(session.id, text := unique())
        desk.expect_wait(receipt, "in a turn")
    desk.expect(receipt, session, text)


def test_doctor_sees_the_extension_and_its_window(desk):
    def is_content():
        done = desk.sandbox.axiowl("doctor")
        assert done.returncode == 0, done.stdout
        return f"pid {desk.window.pid}" in done.stdout

    eventually(is_content)
