"""What Cursor and Antigravity promise beyond conformance, shown on their stand-ins."""

import json
import time

import pytest

from tests.rig import Fail, Say, Session, Shell, Tool, eventually, unique
from tests.rig.harness import write_json
from tests.rig.harnesses.antigravity import Agy, AntigravityApp
from tests.rig.harnesses.cursor import CursorCli, CursorWithHooksOnly
from tests.rig.mail import Mail, writes

pytestmark = pytest.mark.posix

TERMINALS = [CursorCli, Agy]
APPLICATIONS = [CursorWithHooksOnly, AntigravityApp]


@pytest.fixture
def harness(request, sandbox, model):
    return request.param(sandbox, model).start()


@pytest.fixture
def mail(sandbox):
    return Mail(sandbox)


def let_a_second_pass():
    """Process start times, and Antigravity's dates, are only good to the second."""
    began = time.time()
    eventually(lambda: time.time() > began + 1)


def on(*drivers):
    return pytest.mark.parametrize("harness", drivers, indirect=True, ids=lambda d: d.provider)


@on(*APPLICATIONS, *TERMINALS)
def test_a_reply_over_mcp_comes_from_the_session_that_made_the_call(harness, mail, model, sandbox):
    _neighbour, session = harness.open(), harness.open()
    question = mail.send(session.id, "What is the answer?", "--expect-reply")
    answer = Tool("axiowl_send_message", to="operator", body="42", reply_to=question["message_id"])
    if not harness.wakes:
        harness.run_turn(session)
    mail.wait_for_proof(question, "turn")
    (receipt,) = harness.run_turn(session, answer)
    assert "accepted_by_axiowl" in receipt
    mail.wait_for_proof(question, "reply")
    (reply,) = (row for row in mail.history() if row["body"] == "42")
    assert reply["from"] == mail.agent(session)["display_name"]


@on(*APPLICATIONS)
def test_a_sub_agent_speaks_as_its_root_and_gets_no_row(harness, sandbox):
    root = harness.open()
    child = harness.open(parent=root)
    (identity,) = harness.run_turn(child, Tool("axiowl_whoami"))
    assert root.id in identity
    sandbox.json("discover", harness.provider)
    assert child.id not in json.dumps(sandbox.json("list", "agents", "--all"))


@on(CursorWithHooksOnly, *TERMINALS)
def test_an_idle_session_shows_next_turn_and_an_aborted_turn_takes_nothing(harness, mail, model):
    session = harness.open()
    with harness.busy(session):
        receipt = mail.send(session.id, "Please wait for me.", "--resume")
        mail.wait_until(receipt, lambda s: s["waiting"] == "next_turn", "the wait for a turn")
        harness.abort(session)
    eventually(lambda: harness.stops(session) == 2, "the aborted turn to end")
    status = mail.status(receipt)
    assert (status["state"], writes(status)) == ("accepted_by_axiowl", 0)
    harness.run_turn(session)
    mail.wait_for_proof(receipt, "turn")
    assert model.count("Please wait for me.") == 1


@on(*TERMINALS)
def test_more_messages_than_the_default_cap_on_continuations_all_arrive(harness, mail, model):
    session = harness.open()
    with harness.busy(session):
        receipts = [mail.send(session.id, f"Number {number}.") for number in range(7)]
    mail.wait_for_proof(receipts[-1], "turn")
    assert [model.count(f"Number {number}.") for number in range(7)] == [1] * 7


@on(*TERMINALS)
def test_a_failed_turn_is_told_to_a_sender_who_expects_a_reply(harness, mail, model, sandbox):
    session = harness.open()
    model.on("Is it done?", Fail())
    with harness.busy(session):
        receipt = mail.send(session.id, "Is it done?", "--expect-reply")
    mail.wait_for_proof(receipt, "turn")
    eventually(lambda: "turn failed" in json.dumps(sandbox.json("inbox", "--all")), "a notice")


@on(*TERMINALS)
def test_a_name_follows_clear_and_a_resume_picker_is_a_conflict(harness, sandbox):
    other = harness.open()
    harness.close(other)
    let_a_second_pass()
    first = harness.open()
    let_a_second_pass()

    def api():
        return next(
            r for r in sandbox.json("list", "agents", "--all") if r["display_name"] == "api"
        )

    sandbox.axiowl("rename", first.id, "api", check=True)
    assert api()["condition"] == "idle"
    fresh = harness.switch(first)
    assert api()["provider_session_id"] == fresh.id
    harness.switch(fresh, to=other)
    assert (api()["provider_session_id"], api()["condition"]) == (fresh.id, "binding-conflict")


@on(*TERMINALS)
def test_a_created_agent_is_resumed_in_its_directory_and_can_reply(harness, mail, model, sandbox):
    create = ("create", "--provider", harness.provider, "--name", "api", "--cwd", sandbox.workspace)
    sandbox.axiowl(*create, check=True)
    text = unique("task")
    send = Tool("axiowl_send_message", to="operator", body="done")
    rule = model.on(text, Shell("pwd"), send, Say())
    mail.wait_for_proof(mail.send("api", text), "turn")
    assert rule.fired[0].session == mail.agent(Session("api", None))["provider_session_id"]
    assert rule.result().strip() == str(sandbox.workspace)
    assert [row["from"] for row in mail.history() if row["body"] == "done"] == ["api"]


@on(*TERMINALS)
def test_resuming_an_id_that_the_harness_has_lost_starts_no_new_session(harness, mail, model):
    session = harness.open()
    harness.close(session)
    harness.sandbox.json("discover", harness.provider)
    stores = [f for f in harness.sandbox.home.rglob("*.db") if session.id in str(f)]
    assert stores
    for store in stores:
        store.unlink()
    receipt = mail.send(session.id, "Are you there?", "--resume")
    status = mail.wait_until(receipt, lambda s: s["state"] == "failed", "a refusal")
    assert "any more" in status["reason"]
    assert (writes(status), model.count("Are you there?")) == (0, 0)


@on(*TERMINALS)
def test_a_resumed_turn_that_is_refused_after_its_start_is_not_delivered(harness, mail):
    """Cursor has echoed the text by then, and `agy` exits 0."""
    session = harness.open()
    harness.close(session)
    harness.set(over_quota=True)
    receipt = mail.send(session.id, "Are you there?", "--resume")
    status = mail.wait_until(receipt, lambda s: s["state"] == "failed", "a refusal")
    assert (status["proof"], writes(status)) == ("none", 1)


@on(*TERMINALS)
def test_launch_creates_a_new_name_and_opens_that_session_and_no_other(harness, mail, sandbox):
    launch = ("launch", harness.provider, "-n", "api", "--")
    opened = sandbox.axiowl(*launch, stdin='["prompt", "", "hello again"]\n', check=True)
    session_id = mail.agent(Session("api", None))["provider_session_id"]
    assert f'"stopped": "{session_id}"' in opened.stdout
    assert harness.model.last_request(session_id).answers == 1
    assert sandbox.axiowl(*launch, "--continue").returncode == 2


@on(Agy)
def test_a_send_from_the_sessions_shell_needs_no_sender(harness, mail):
    session = harness.open()
    harness.run_turn(session, Shell("axiowl send --to operator --body hello"))
    assert [row["from"] for row in mail.history()] == [mail.agent(session)["display_name"]]


@on(AntigravityApp)
def test_a_probe_reaches_the_end_of_a_turn(harness, sandbox):
    assert "turn" in sandbox.axiowl("doctor", "--probe", harness.open().id, check=True).stdout


@pytest.mark.parametrize(
    ("provider", "file", "theirs"),
    [
        ("cursor", ".cursor/hooks.json", {"version": 1, "hooks": {"stop": [{"command": "true"}]}}),
        ("antigravity", ".gemini/config/hooks.json", {"other": {"Stop": [{"command": "true"}]}}),
    ],
)
def test_another_tools_hooks_survive_install_doctor_and_uninstall(sandbox, provider, file, theirs):
    hooks = sandbox.home / file
    write_json(hooks, theirs)
    sandbox.axiowl("install", provider, "--yes", check=True)
    installed = hooks.read_text()
    assert "axiowl.hooks" in installed
    assert '"command": "true"' in installed
    sandbox.axiowl("install", provider, "--yes", check=True)
    assert hooks.read_text() == installed
    assert "stand-in" in sandbox.axiowl("doctor", check=True).stdout
    sandbox.axiowl("uninstall", provider, check=True)
    assert json.loads(hooks.read_text()) == theirs


@pytest.mark.parametrize("driver", TERMINALS)
def test_an_open_session_without_the_hook_is_inactive_and_says_why(driver, sandbox, model, mail):
    harness = driver(sandbox, model).start(install=False)
    session = harness.open()
    sandbox.json("discover", harness.provider)
    row = mail.agent(session)
    assert row["condition"] == "inactive"
    assert "axiowl install" in row["evidence_summary"]
