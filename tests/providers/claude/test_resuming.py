"""A session is never run by a second process. A shell script stands in for `claude`."""

import pytest

from axiowl.errors import AxiOwlError
from axiowl.providers.claude import resuming
from axiowl.providers.edge import CLOSED, NotNow

pytestmark = pytest.mark.posix


@pytest.fixture
def program(sandbox, claude):
    """Installs a `claude` that runs a command first. Returns the sign that it was started."""
    claude.append(claude.typed("hi"))

    def program(command=":"):
        script, started = sandbox.bin / "claude", sandbox.root / "started"
        script.write_text(f"#!/bin/sh\ntouch {started}\n{command}\nexec cat\n")
        script.chmod(0o700)
        return started

    return program


def test_a_session_that_was_opened_since_the_look_is_not_resumed(edge, claude, program):
    started = program()
    with pytest.raises(NotNow), edge.route(claude.target, CLOSED):
        pass
    assert not started.exists()


def test_a_window_that_opens_during_the_resume_is_not_taken_for_it(
    edge, claude, program, monkeypatch
):
    monkeypatch.setattr(resuming, "_START_SECONDS", 1)
    aside = claude.record_file.rename(claude.root / "aside")
    program(f"mv {aside} {claude.record_file}")
    with pytest.raises((NotNow, AxiOwlError)), edge.route(claude.target, CLOSED):
        pass


def test_a_rename_does_not_resume_a_session_that_may_be_open(edge, claude, program):
    started = program()
    claude.record_file.write_text("{damaged")
    with pytest.raises(AxiOwlError, match="may be open"):
        edge.rename(claude.target, "api")
    assert not started.exists()
