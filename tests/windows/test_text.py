"""Text on its way through pipes, consoles and batch files."""

import codecs
import os
import subprocess
import sys

import pytest

from axiowl.errors import AxiOwlError
from axiowl.providers.plumbing.commands import run_to_end
from axiowl.system import programs
from tests.rig import PATIENCE

SEND = ("send", "--to", "operator", "--from", "operator", "--stdin")
TEXT = "Grüße 日本語 🦉\r\nafter Ctrl+Z \x1a\r\n"
HOSTILE = ['a" & echo x > made.txt & "', "%PATH%", "two\nlines", "^!"]


def test_text_from_powershell_loses_its_bom_and_nothing_else(sandbox):
    sent = sandbox.json(*SEND, "--wait", stdin=codecs.BOM_UTF8 + TEXT.encode())
    assert sent["body"] == TEXT
    assert "Grüße 日本語 🦉" in sandbox.axiowl("inbox").stdout  # UTF-8, whatever the code page


def test_utf16_is_refused_with_its_cause(sandbox):
    assert "not UTF-8" in sandbox.json(*SEND, stdin=TEXT.encode("utf-16"), status=1)["error"]


def test_a_legacy_console_shows_any_script_and_no_escape_codes(sandbox):
    """Wine's console claims to take escape sequences, so the legacy one's refusal is staged."""
    sent = sandbox.json(*SEND, stdin="Grüße Привет")["message_id"]
    script = """if True:
        import contextlib, msvcrt, os, sys, win32console
        from unittest import mock
        from axiowl.cli import main

        win32console.SetConsoleOutputCP(437)
        sys.stdout = open("CONOUT$", "w", encoding="utf-8")
        refusal = mock.patch("axiowl.system.win32.enable_escape_sequences", side_effect=OSError)
        with refusal, contextlib.suppress(SystemExit):
            main.run()
        handle = msvcrt.get_osfhandle(os.open("CONOUT$", os.O_RDWR))
        screen = win32console.PyConsoleScreenBufferType(handle)
        text = screen.ReadConsoleOutputCharacter(2000, win32console.PyCOORDType(0, 0))
        os.write(1, text.encode())
    """
    hidden = {"stdout": subprocess.PIPE, "creationflags": subprocess.CREATE_NO_WINDOW}
    command = (sys.executable, "-c", script, "status", sent)
    shown = sandbox.spawn(*command, stderr=subprocess.STDOUT, **hidden)
    screen = shown.communicate(timeout=PATIENCE)[0].decode()
    assert "Grüße Привет" in screen
    assert "\x1b" not in screen


def test_a_batch_file_that_is_no_shim_gets_only_arguments_that_cmd_leaves_alone(sandbox):
    batch = sandbox.bin / "tool.cmd"
    batch.write_text("@echo %*\n")
    assert run_to_end([str(batch), "--resume", "1-a"], env=os.environ).strip() == "--resume 1-a"
    for argument in HOSTILE:
        with pytest.raises(AxiOwlError, match=r"cmd\.exe would act on"):
            run_to_end([str(batch), argument], env=os.environ, cwd=sandbox.workspace)


def test_a_program_in_the_current_directory_is_not_taken_for_a_harness(sandbox, monkeypatch):
    (sandbox.workspace / "tool.cmd").touch()
    monkeypatch.chdir(sandbox.workspace)
    assert programs.find("tool", {"PATH": f";.;{sandbox.bin}"}) is None
