"""VS Code's chats: its own, and those that run on Copilot's runtime."""
