"""The real Copilot CLI with extensions off, where only the turn-end hook takes mail."""

import re

import pytest

from axiowl.errors import UnsupportedError
from axiowl.model import Waiting
from axiowl.providers.edge import NotNow
from tests.providers.bridge.direct import Direct
from tests.rig import Call, Say, Shell, unique
from tests.rig.harnesses.copilot import CopilotWithoutExtension
from tests.rig.mail import Mail

pytestmark = pytest.mark.harness


@pytest.fixture
def direct(sandbox, model):
    return Direct(CopilotWithoutExtension(sandbox, model).start())


def test_the_hook_takes_nothing_at_copilots_cap_and_the_rest_at_the_next_turn(
    direct, sandbox, model
):
    session, mail = direct.harness.open(), Mail(sandbox)
    texts = [unique("letter") for _ in range(9)]
    receipts = [mail.send(session.id, text) for text in texts]
    mail.wait_until(receipts[0], lambda status: status["waiting"] == "next_turn", "it to wait")
    direct.harness.type_prompt(session, unique("prompt"))
    mail.wait_for_proof(receipts[6], "turn")
    direct.wait_until(session, "idle")
    assert mail.status(receipts[8])["state"] == "accepted_by_axiowl"
    direct.harness.type_prompt(session, unique("prompt"))
    mail.wait_for_proof(receipts[8], "turn")
    assert [model.count(text) for text in texts] == [1] * 9


def test_a_prompt_typed_during_a_turn_does_not_put_the_mail_out_of_order(direct, sandbox):
    session, mail = direct.harness.open(), Mail(sandbox)
    texts = [unique("letter") for _ in range(3)]
    with direct.harness.busy(session):
        receipts = [mail.send(session.id, text) for text in texts]
        direct.harness.type_prompt(session, unique("prompt"))
    for receipt in receipts:
        mail.wait_for_proof(receipt, "turn")
    assert re.findall(r"letter-\w+", "".join(direct.harness.received(session))) == texts


def test_mail_goes_to_neither_an_aborted_turn_nor_a_sub_agent(direct, sandbox, model):
    session, mail, text = direct.harness.open(), Mail(sandbox), unique("letter")
    model.on("needs approval", Shell("touch denied"))
    direct.harness.type_prompt(session, "needs approval")
    direct.wait_until(session, "blocked")
    receipt = mail.send(session.id, text)
    mail.wait_until(receipt, lambda status: status["waiting"] == "next_turn", "it to wait")
    direct.deny(session)
    assert mail.status(receipt)["state"] == "accepted_by_axiowl"

    errand = {"name": "errand", "description": "errand", "prompt": "an errand", "mode": "sync"}
    sub_agent = model.on("an errand", Say("aside"))
    model.on("delegate", Call("task", errand | {"agent_type": "general-purpose"}))
    direct.harness.type_prompt(session, "delegate")
    mail.wait_for_proof(receipt, "turn")
    assert (len(sub_agent.fired), model.count(text)) == (1, 1)


def test_an_approval_prompt_and_bypassed_approvals_show_without_the_extension(direct):
    session = direct.harness.open()
    with direct.harness.at_permission_prompt(session):
        assert direct.wait_until(session, "blocked").bypassed is False
    direct.wait_until(session, "idle")
    direct.harness.type_prompt(session, "/allow-all on")
    direct.wait_until(session, lambda found: found.bypassed)
    direct.harness.close(session)
    with direct.edge.route(direct.target(session), direct.wait_until(session, "closed")) as route:
        assert "allowed" in route.degraded


def test_a_reopened_session_that_holds_no_lock_yet_is_not_resumed_or_renamed(direct):
    session = direct.harness.open()
    direct.harness.close(session)
    closed = direct.wait_until(session, "closed")
    direct.harness.reopen(session)
    presence = direct.wait_until(session, "idle")
    assert not list((direct.harness.home / "session-state" / session.id).glob("inuse.*"))
    assert (presence.waiting, presence.pid) == (Waiting.NEXT_TURN, session.pane.pid)
    with pytest.raises(NotNow), direct.edge.route(direct.target(session), closed):
        pytest.fail("there must be no route")
    with pytest.raises(UnsupportedError, match="extension"):
        direct.edge.rename(direct.target(session), "new name")
