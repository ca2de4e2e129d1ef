"""Looking at, and writing into, a sandbox's home."""

import json

EVERY_HARNESS = ("codex", "claude", "opencode", "copilot", "vscode", "cursor", "antigravity")


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return file


def read(file):
    return json.loads(file.read_bytes())


def snapshot(folder):
    """Each file's content, and None for each folder."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def steps(report, action):
    every = (step for section in report["integrations"] for step in section["steps"])
    return [step for step in every if step["action"] == action]


def findings(report, severity):
    return [f"{f['what']} | {f['fix']}" for f in report["findings"] if f["severity"] == severity]
