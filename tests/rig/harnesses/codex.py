"""The real Codex, started as plain `codex` against a shared daemon."""

from types import MappingProxyType

from tests.rig import processes, programs
from tests.rig.harness import TerminalHarness, read_json_lines
from tests.rig.late_tools import LateTools
from tests.rig.waiting import eventually

CONFIGURATION = """\
model = "fake-model"
model_provider = "fake"
check_for_update_on_startup = false
thread_unload_delay_secs = {unload_delay}

[model_providers.fake]
name = "fake"
base_url = "{url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[features]
plugins = false
"""


class Codex(LateTools, TerminalHarness):
    provider = "codex_cli"
    programs = (programs.CODEX,)
    ready_text = "Ask Codex"
    permission_text = "Would you like to run"
    permission_extra = MappingProxyType(
        {"sandbox_permissions": "require_escalated", "justification": "A test."}
    )
    customised_args = ("--model", "other-model", "--sandbox", "read-only")
    unload_delay = 1
    """Seconds for which a thread stays loaded after its window has gone. The default is 60."""
    daemon = None

    @property
    def home(self):
        return self.sandbox.home / ".codex"

    def configure(self):
        self.home.mkdir(exist_ok=True)
        text = CONFIGURATION.format(url=self.model.url, unload_delay=self.unload_delay)
        (self.home / "config.toml").write_text(text)

    def command(self, session):
        self.trust(session.workspace)
        if "--no-daemon" not in session.args:
            self.start_daemon()
        if not session.id:
            return ["codex", *session.args]
        return ["codex", "resume", session.id, *(a for a in session.args if a == "--no-daemon")]

    def start_daemon(self):
        """Left to start its own, Codex copies 400 MB into the home and launches an updater."""
        if self.daemon and self.daemon.poll() is None:
            return
        address = self.home / "app-server-control" / "app-server-control.sock"
        address.unlink(missing_ok=True)
        self.daemon = self.sandbox.spawn("codex", "app-server", "--listen", "unix://")
        eventually(address.exists, "the Codex daemon to listen")

    def stop_daemon(self):
        if self.daemon and self.daemon.poll() is None:
            processes.kill_tree(self.daemon.pid)
            self.daemon.wait()

    def quit(self, session):
        """End the terminal, without waiting for the daemon to unload its thread."""
        super().close(session)

    def close(self, session):
        self.quit(session)
        lock = self.home / "thread-writer-locks" / f"{session.id}.lock"
        eventually(lambda: not lock.exists(), "the daemon to unload the thread")

    def kill(self, session):
        """Other sessions of the same daemon lose it too."""
        super().kill(session)
        if "--no-daemon" not in session.args:
            self.stop_daemon()

    def settings(self, session):
        turns = [row["payload"] for row in self.rollout(session) if row["type"] == "turn_context"]
        return {k: turns[-1][k] for k in ("model", "approval_policy", "sandbox_policy", "cwd")}

    def rollout(self, session):
        (path,) = self.home.glob(f"sessions/*/*/*/rollout-*-{session.id}.jsonl")
        return read_json_lines(path)

    def trust(self, workspace):
        path, table = self.home / "config.toml", f"[projects.'{workspace}']"
        if table not in (text := path.read_text()):
            path.write_text(f'{text}\n{table}\ntrust_level = "trusted"\n')
