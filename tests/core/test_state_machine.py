"""Any order of events keeps the three promises, against the real store."""

import os
import shutil
from collections import Counter
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from axiowl.delivery import attempt, receipts
from axiowl.errors import AxiOwlError
from axiowl.providers import table
from axiowl.routing import send
from axiowl.store import database, messages, queue, sql
from axiowl.store.models import Notice
from axiowl.team import controls, stuck_mail

RECIPIENTS, SENDERS = ("api", "web"), ("operator", "ci")
recipients = st.sampled_from(RECIPIENTS)
conditions = st.sampled_from(["closed", "idle"])
modes = st.sampled_from([None, "silent", "break", "refuse"])


class Killed(BaseException):
    """The worker's death: no handler for errors gets to run."""


class Custody(RuleBasedStateMachine):
    desk = None
    seen = None

    @initialize(condition=conditions, mode=modes)
    def start_afresh(self, condition, mode):
        database.close()
        for folder in (self.desk.sandbox.state, self.desk.sandbox.home / ".folder"):
            shutil.rmtree(folder, ignore_errors=True)
        self.desk.mailbox("ci")
        self.sessions = {
            "api": self.desk.session("api", condition=condition),
            "web": self.desk.session("web", mode=mode),
        }
        self.sent = []
        for to in RECIPIENTS * 2:
            self.send(to, "ci", 86400)

    @rule(to=recipients, sender=st.sampled_from(SENDERS), ttl=st.sampled_from([60, 86400]))
    def send(self, to, sender, ttl):
        self.sent.append(send.send(send.Request(to, "hello", sender, ttl=ttl)))

    @rule(name=recipients, policy=st.sampled_from(["hold", "accept"]))
    def set_policy(self, name, policy):
        controls.set_policy(name, policy)

    @precondition(lambda self: self.sent)
    @rule(
        control=st.sampled_from([stuck_mail.release, stuck_mail.abandon]), choice=st.integers(0, 99)
    )
    def resolve(self, control, choice):
        try:
            control(self.sent[choice % len(self.sent)].message_id)
        except AxiOwlError as error:
            assert "settled already" in error.cause or "no hold" in error.cause

    @rule(name=recipients, condition=conditions)
    def open_or_close(self, name, condition):
        self.sessions[name].set(condition=condition)

    @rule(name=recipients, mode=modes)
    def change_behaviour(self, name, mode):
        self.sessions[name].set(mode=mode)

    @rule(seconds=st.sampled_from([0, 61]))
    def work(self, seconds):
        self.desk.work(after=seconds)
        self.nothing_is_unaccounted_for()

    @rule(point=st.sampled_from(["dequeued", "route", "before_write", "after_write"]))
    def crash_worker(self, point):
        def die_at(_, reached):
            if reached == point:
                raise Killed

        edge = type(table.edge_of(table.family_of("folder")))
        if queue.has_tasks():
            (recipient_id,) = queue.huey.dequeue().args
            with (
                mock.patch(f"{edge.__module__}.pause_at", die_at),
                mock.patch.object(os, "getpid", lambda: 1),
            ):
                try:
                    die_at(None, "dequeued")
                    attempt.attempt(recipient_id)
                except Killed:
                    self.seen["crash"] += 1

    @invariant()
    def each_is_written_at_most_once_and_in_its_senders_order(self):
        for name, session in self.sessions.items():
            arrived = session.ids()
            assert len(arrived) == len(set(arrived))
            for sender in SENDERS:
                line = [
                    m.message_id for m in self.sent if (m.address, m.sender_name) == (name, sender)
                ]
                assert [m for m in arrived if m in line] == [m for m in line if m in arrived]

    @invariant()
    def no_state_claims_more_than_happened(self):
        for message in map(messages.reread, self.sent):
            arrived = message.message_id in self.sessions[message.address].ids()
            assert arrived or message.state != "accepted_by_provider"
            assert not arrived or message.state != "failed"

    def nothing_is_unaccounted_for(self):
        reported = {seq for (seq,) in sql.tuples(Notice.select(Notice.about_seq))}
        for message in map(messages.reread, self.sent):
            waiting = receipts.receipt(message)["waiting"]
            self.seen[waiting or message.state] += 1
            if message.state == "accepted_by_axiowl":
                assert waiting
            elif message.message_id not in self.sessions[message.address].ids():
                assert message.seq in reported

    def teardown(self):
        if hasattr(self, "sent"):
            self.work(2 * 86400)
            assert "accepted_by_axiowl" not in {messages.reread(m).state for m in self.sent}


def test_custody(desk):
    Custody.desk, Custody.seen = desk, Counter()
    run_state_machine_as_test(Custody, settings=settings(max_examples=70, stateful_step_count=30))
    reached = {
        "crash",
        "failed",
        "unknown",
        "accepted_by_provider",
        "session_closed",
        "policy_hold",
        "behind_uncertain_handoff",
    }
    assert reached <= Custody.seen.keys()
