"""Programs that imitate harnesses which cannot be installed, with their known traps.

They are scripts, and share no code with AxiOwl. Each reads the hooks, MCP servers and sidecars
that `axiowl install` wrote, and asks the scripted model server.
"""
