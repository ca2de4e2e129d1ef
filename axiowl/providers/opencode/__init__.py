"""OpenCode: sessions in one SQLite database, reached through two plugins."""
