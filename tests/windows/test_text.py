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


def test_a_console_with_a_legacy_code_page_shows_the_text(sandbox):
    sandbox.json("registry", "add-agent", "--name", "Grüße Привет", "--provider", "mailbox")
    script = """if True:
        import msvcrt, subprocess, sys, win32console
        win32console.SetConsoleOutputCP(437)
        with open("CONOUT$", "r+b", buffering=0) as console:
            command = [sys.executable, "-m", "axiowl", "list", "agents"]
            subprocess.run(command, stdout=console, check=True)
            screen = win32console.PyConsoleScreenBufferType(msvcrt.get_osfhandle(console.fileno()))
            print(ascii(screen.ReadConsoleOutputCharacter(2000, win32console.PyCOORDType(0, 0))))
    """
    hidden = {"stdout": subprocess.PIPE, "creationflags": subprocess.CREATE_NO_WINDOW}
    screen = sandbox.spawn(sys.executable, "-c", script, **hidden).communicate(timeout=PATIENCE)[0]
    assert ascii("Grüße Привет")[1:-1] in screen.decode(), (
        sandbox.root / "python.exe.log"
    ).read_text()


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
