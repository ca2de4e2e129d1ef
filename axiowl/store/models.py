"""The tables. Migrations own the schema; these describe it. Times are epoch seconds."""

from peewee import (
    AutoField,
    BlobField,
    BooleanField,
    CompositeKey,
    FloatField,
    IntegerField,
    Model,
    TextField,
)

from axiowl.model import LOCAL_NODE, MAILBOX, Condition, External, Phase, Proof, State, WhenClosed
from axiowl.store.database import dialect


class Row(Model):
    class Meta:
        database = dialect
        legacy_table_names = False


class Agent(Row):
    """One conversation, or one mailbox. A name moves between rows; mail does not."""

    agent_id = TextField(primary_key=True)
    display_name = TextField()
    name_key = TextField()
    named = BooleanField(default=False)  # the name was given through AxiOwl
    title = TextField(null=True)  # the harness's own
    provider = TextField()
    family = TextField()
    session_id = TextField()  # for an agent on another node, its agent_id there
    node_id = TextField(default=LOCAL_NODE)
    home = TextField(null=True)
    enabled = BooleanField(default=True)
    sendable = BooleanField(default=True)
    condition = TextField(default=Condition.CLOSED)
    condition_since = FloatField(null=True)
    workspace_path = TextField(null=True)
    branch = TextField(null=True)
    transcript_path = TextField(null=True)
    source = TextField()
    evidence_summary = TextField(null=True)
    last_seen_at = FloatField(null=True)
    last_verified_at = FloatField(null=True)
    last_error = TextField(null=True)  # why it is not sendable
    bypassed = BooleanField(null=True)
    pid = IntegerField(null=True)
    seat = TextField(null=True)
    seated_at = FloatField(null=True)  # when it was first seen there
    displaced_by = TextField(null=True)  # the session that took its seat
    displaced_at = FloatField(null=True)  # when, if that was a fresh conversation
    successor_id = TextField(null=True)  # the agent that its name moved to
    policy = TextField(null=True)  # None: accept, but hold mail to a bypassed session
    when_closed = TextField(default=WhenClosed.WAIT)
    max_hops = IntegerField(null=True)
    external = TextField(default=External.VERIFIED)
    created_by = TextField(null=True)
    stall = TextField(null=True)  # why its whole line waits, as last seen
    stall_detail = TextField(null=True)
    hop_sent = IntegerField(default=1)
    hop_received = IntegerField(null=True)  # the highest since its last send
    hop_at = FloatField(default=0.0)

    @property
    def is_mailbox(self) -> bool:
        return self.provider == MAILBOX

    @property
    def is_remote(self) -> bool:
        return self.node_id != LOCAL_NODE

    @property
    def is_local_session(self) -> bool:
        return not (self.is_mailbox or self.is_remote)

    @property
    def label(self) -> str:
        return f"{self.display_name}@{self.node_id}" if self.is_remote else self.display_name

    @property
    def handle(self) -> str:
        """What to type to reach it. A title may be long, or shared."""
        return self.label if self.named else self.agent_id


class Alias(Row):
    key = TextField()
    agent_id = TextField()
    name = TextField()
    given = BooleanField()  # by a person; otherwise it is a former title

    class Meta:
        primary_key = CompositeKey("key", "agent_id")


class HarnessHome(Row):
    id = AutoField()
    family = TextField()
    path = TextField()
    env = TextField()  # JSON
    scanned_at = FloatField(default=0.0)


class Node(Row):
    node_id = TextField(primary_key=True)
    display_name = TextField()
    aliases = TextField(default="[]")  # JSON
    host = TextField(null=True)  # None: it dials us, and we cannot dial it
    ssh_user = TextField(null=True)
    key_path = TextField(null=True)
    port = IntegerField(null=True)
    command = TextField(null=True)
    agent_socket = TextField(null=True)  # the latest sender's SSH_AUTH_SOCK
    enabled = BooleanField(default=True)
    instance = TextField(null=True)
    version = TextField(null=True)
    last_verified_at = FloatField(null=True)
    last_error = TextField(null=True)
    reported_through = IntegerField(default=0)  # the last evidence that it confirmed


class Lookup(Row):
    """A question for another node: one of its agents by name, or all of them."""

    id = AutoField()
    node_id = TextField()
    name = TextField(null=True)
    asked_at = FloatField()
    answer = TextField(null=True)  # JSON


class Message(Row):
    seq = AutoField()
    message_id = TextField()
    notice = BooleanField(default=False)
    sender_id = TextField(null=True)  # the return route
    sender_name = TextField()
    actor_id = TextField(null=True)  # whose message the guards and holds take it to be
    vouched = BooleanField(default=False)
    origin_node = TextField(null=True)
    verified = BooleanField(default=False)  # it meets the external policy `verified`
    address = TextField()  # as the sender wrote it
    by_name = BooleanField(default=False)
    recipient_id = TextField(null=True)
    recipient_name = TextField()
    provider = TextField(null=True)
    session_id = TextField(null=True)
    node_id = TextField(null=True)  # the recipient's, if it is not this one
    reply_to = TextField(null=True)
    solicited = BooleanField(default=False)  # it answers its recipient's own message
    thread = TextField()
    expect_reply = BooleanField(default=False)
    resume = BooleanField(default=False)
    key = TextField(null=True)
    digest = TextField(null=True)
    hop = IntegerField(default=0)  # 0 unless a model session sent it
    created_at = FloatField()
    expires_at = FloatField()
    not_before = FloatField(default=0.0)
    awaited_until = FloatField(default=0.0)  # a wait will take its reply
    phase = TextField(default=Phase.QUEUED)
    state = TextField(default=State.ACCEPTED_BY_AXIOWL)
    proof = TextField(default=Proof.NONE)
    hold = TextField(null=True)  # why it is not free to go
    released = BooleanField(default=False)
    waiting = TextField(null=True)  # the reason last put on its timeline
    waiting_since = FloatField(null=True)
    reason = TextField(null=True)
    degraded = TextField(null=True)
    unanswered = TextField(null=True)  # why the expected reply did not come
    method = TextField(null=True)
    mark = TextField(null=True)  # JSON, the edge's own
    resumed = BooleanField(default=False)
    claim_owner = IntegerField(null=True)
    claim_deadline = FloatField(null=True)
    written_at = FloatField(null=True)
    unread = BooleanField(default=False)

    @property
    def short_id(self) -> str:
        """Enough of its id to type in a command."""
        return self.message_id[:8]


class Text(Row):
    """Kept apart, so that a change of state does not rewrite a large body."""

    seq = IntegerField(primary_key=True)
    head = TextField(default="")
    tail = TextField(default="")
    body = TextField()

    @property
    def visible(self) -> str:
        return self.head + self.body + self.tail


class Notice(Row):
    """One thing that somebody was told about a message. Several share a carrier."""

    id = AutoField()
    about_seq = IntegerField()
    cause = TextField()
    told_id = TextField()
    carrier_seq = IntegerField()
    line = TextField()


class Evidence(Row):
    id = AutoField()
    at = FloatField()
    event = TextField()
    message_seq = IntegerField(null=True)
    owed_to = TextField(null=True)  # the node that must hear of it
    facts = TextField()  # JSON


class Task(Row):
    id = AutoField()
    data = BlobField()
