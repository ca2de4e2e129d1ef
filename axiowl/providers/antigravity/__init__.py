"""Antigravity: its app and IDE (`antigravity`) and `agy` (`antigravity_cli`)."""
