"""Codex: the CLI, the desktop app and the IDE extension, which share one store of threads."""
