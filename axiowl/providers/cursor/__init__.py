"""Cursor: its editor (`cursor`) and `cursor-agent` (`cursor_cli`)."""
