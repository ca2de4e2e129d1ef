"""One harness with two open sessions, and an account of every text sent to them."""

import contextlib
from typing import NamedTuple

from tests.rig import ModelServer, Sandbox, Session, eventually, unique
from tests.rig.mail import Mail, writes

NOT_LOOKED_AT_YET = (None, "", "worker_unavailable", "behind_earlier_message")


class Letter(NamedTuple):
    receipt: dict
    session: Session
    tag: str
    body: str


class Scene(contextlib.ExitStack):
    def __init__(self, driver):
        super().__init__()
        with contextlib.ExitStack() as parts:
            self.sandbox = parts.enter_context(Sandbox())
            self.model = parts.enter_context(ModelServer())
            self.mail = Mail(self.sandbox)
            self.harness = driver(self.sandbox, self.model).start()
            self.plain = self.harness.open()
            self.customised = self.harness.open_customised()
            self.push(parts.pop_all())
        self.letters = []
        self.reusable = True

    def send(self, session, text="Please run the tests.", *options, status=0):
        tag = unique("letter")
        body = f"{text} {tag}"
        receipt = self.mail.send(session.id, body, *options, status=status)
        self.letters.append(Letter(receipt, session, tag, body))
        return self.letters[-1]

    def copies(self, letter):
        return "".join(self.harness.received(letter.session)).count(letter.tag)

    def wait_until_handled(self, letter):
        """Wait until AxiOwl has written the letter, refused it, or said why it waits."""
        return self.mail.wait_until(
            letter.receipt,
            lambda s: s["state"] != "accepted_by_axiowl" or s["waiting"] not in NOT_LOOKED_AT_YET,
            "a write, or a reason to wait",
        )

    def expect_delivery(self, letter, states=("accepted_by_provider",)):
        """The letter arrives whole and once, with all the proof that this harness can give."""

        def has_arrived():
            status = self.mail.status(letter.receipt)
            if status["state"] == "failed":
                raise RuntimeError(f"delivery failed: {self.mail.describe(letter.receipt)}")
            if status["waiting"] == "next_turn":
                if self.harness.wakes:
                    raise RuntimeError(f"it was not woken: {self.mail.describe(letter.receipt)}")
                self.harness.run_turn(letter.session)
            return self.copies(letter)

        eventually(has_arrived, interval=0.1, explain=lambda: self.mail.describe(letter.receipt))
        status = self.mail.wait_for_proof(letter.receipt, self.harness.proof)
        assert status["state"] in states, self.mail.describe(letter.receipt)
        assert writes(status) == 1 or not self.harness.has_model
        assert self.copies(letter) == 1
        is_unchanged = any(letter.body in text for text in self.harness.received(letter.session))
        assert is_unchanged, f"the text was altered: {letter.body[:200]!r}"
        return status

    def expect_order(self, letters):
        received = "".join(self.harness.received(letters[0].session))
        assert sorted(letters, key=lambda letter: received.index(letter.tag)) == letters

    def audit(self):
        """No text sent so far, in this test or an earlier one, has come twice or gone astray."""
        for session in (self.plain, self.customised):
            received = "".join(self.harness.received(session))
            for letter in self.letters:
                assert received.count(letter.tag) <= (letter.session is session), letter.receipt
        for letter in self.letters:
            assert self.model.count(letter.tag) == self.model.count(letter.tag, letter.session.id)
