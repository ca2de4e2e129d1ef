"""Another machine: a sandbox behind a real sshd on loopback, with throw-away keys."""

import getpass
import os
import socket
from pathlib import Path

from tests.rig import eventually, processes, programs


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def make_key(sandbox, name):
    path = sandbox.root / name
    sandbox.run(programs.SSH_KEYGEN.path(), "-q", "-t", "ed25519", "-N", "", "-f", path, check=True)
    return path


def public(key):
    return key.with_suffix(".pub").read_text().strip()


class Client:
    """The dialling sandbox. ssh finds ~/.ssh through the account, not HOME, so it gets -F."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.key = make_key(sandbox, "user-key")
        self.known_hosts = sandbox.root / "known_hosts"
        self.known_hosts.touch()
        config = sandbox.root / "ssh_config"
        config.write_text(
            f"UserKnownHostsFile {self.known_hosts}\nGlobalKnownHostsFile /dev/null\n"
            f"IdentitiesOnly yes\nIdentityAgent none\nIdentityFile {sandbox.root}/no-key\n"
        )
        ssh = sandbox.bin / "ssh"
        ssh.write_text(f'#!/bin/sh\nexec {programs.SSH.path()} -F {config} "$@"\n')
        ssh.chmod(0o755)

    def trust(self, server):
        with self.known_hosts.open("a") as known:
            known.write(f"[127.0.0.1]:{server.port} {public(server.host_key)}\n")

    def add(self, server, *options, node_id="box"):
        where = ("--host", "127.0.0.1", "--port", server.port, "--ssh-user", getpass.getuser())
        return self.sandbox.json(
            "node", "add", "--id", node_id, *where, "--key", self.key, *options
        )

    def link(self, server, *options, node_id="box"):
        self.trust(server)
        server.admit(self)
        added = self.add(server, *options, node_id=node_id)
        assert added["last_verified_at"], added

    def cut(self):
        processes.kill([p for p in self.sandbox.processes() if p.name() == "ssh"])


class Server:
    """Logins land in `sandbox`, and in nothing of this account's own."""

    def __init__(self, sandbox):
        self.sandbox, self.port = sandbox, free_port()
        self.host_key = make_key(sandbox, "host-key")
        self.authorized = sandbox.root / "authorized_keys"
        self.authorized.touch()
        self.banner = sandbox.root / "banner"
        self.banner.touch()
        self._daemon = None

    def admit(self, client, restrictions=""):
        self.authorized.write_text(f"{restrictions} {public(client.key)}\n".lstrip())

    def start(self):
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # sshd insists on it, when root
        environment = " ".join(f'"{name}={value}"' for name, value in self.sandbox.env.items())
        config = self.sandbox.root / "sshd_config"
        config.write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self.host_key}\nPidFile none\n"
            f"AuthorizedKeysFile {self.authorized}\nBanner {self.banner}\nSetEnv {environment}\n"
            "StrictModes no\nUsePAM no\nPermitUserRC no\nMaxStartups 100\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        )
        self._daemon = self.sandbox.spawn(programs.SSHD.path(), "-D", "-e", "-f", config)
        eventually(self._listens, "sshd to listen")
        return self

    def stop(self):
        """Refuse new logins. Open ones stay until the client cuts them."""
        self._daemon.terminate()
        self._daemon.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
