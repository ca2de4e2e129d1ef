"""Claude Code: its session records, its inbox socket and its transcripts."""
