"""The hardware and versions that a run's figures belong to."""

import os
import platform
import re
import sqlite3
from importlib import metadata
from pathlib import Path

import psutil

from benchmarks.plumbing import installation
from tests.rig import programs, sandbox

_PACKAGES = ("axiowl", "hcom", "click", "peewee", "huey", "mcp")


def describe() -> dict[str, str]:
    site = list(map(str, installation.VENV.glob("lib/*/site-packages")))
    versions = {found.name: found.version for found in metadata.distributions(path=site)}
    commit = programs.run_package_client("git", "describe", "--always", "--dirty").strip()
    memory = psutil.virtual_memory().total / 1e9
    return {
        "Hardware": f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GB, {_file_system()}",
        "System": f"{platform.platform()}, load {os.getloadavg()[0]:.1f} at the start",
        "Python": f"{platform.python_version()}, SQLite {sqlite3.sqlite_version}",
        "Packages": ", ".join(f"{name} {versions[name]}" for name in _PACKAGES),
        "Harnesses": f"Claude Code {programs.CLAUDE.version}, Codex {programs.CODEX.version}",
        "Commit": commit,
    }


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return named[1] if named else platform.processor() or platform.machine()


def _file_system() -> str:
    """Durable commits cost nothing on tmpfs, so a reader must know."""
    holding = (
        p for p in psutil.disk_partitions(all=True) if sandbox.BASE.is_relative_to(p.mountpoint)
    )
    return f"state on {max(holding, key=lambda p: len(p.mountpoint)).fstype}"
