"""Created agents and their names, through the command line and the real programs."""

import pytest

from tests.rig import Session, eventually, unique
from tests.rig.harnesses.copilot import Copilot
from tests.rig.harnesses.opencode import OpenCode
from tests.rig.mail import Mail

pytestmark = pytest.mark.harness


@pytest.mark.parametrize(("driver", "clear"), [(OpenCode, "/new"), (Copilot, "/clear")])
def test_a_created_agent_answers_is_launched_and_keeps_its_name_when_cleared(
    sandbox, model, driver, clear
):
    harness, mail = driver(sandbox, model).start(), Mail(sandbox)

    def agent():
        (row,) = (r for r in sandbox.json("list", "agents", "--all") if r["display_name"] == "api")
        return row

    def reader():
        text = unique("letter")
        mail.wait_for_proof(mail.send("api", text), "turn")
        return model.wait_for(text).session

    sandbox.axiowl("create", "--provider", harness.provider, "--name", "api", check=True)
    created = agent()["provider_session_id"]
    assert reader() == created
    eventually(lambda: agent()["condition"] == "closed", "the resumed turn to end")

    pane = harness.tmux.open("axiowl", "launch", harness.provider, "-n", "api")
    session = Session(created, sandbox.workspace, pane)
    pane.wait_for(harness.ready_text)
    pane.wait_until(lambda: agent()["condition"] == "idle", "it to open")
    harness.type_prompt(session, clear)
    eventually(lambda: mail.agent(session)["condition"] == "closed", "the old one to close")
    harness.begin(session)
    assert reader() == session.id != created
