"""GitHub Copilot CLI: a folder for each session, reached through an extension or a hook."""
