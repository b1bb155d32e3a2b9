"""Claude Code: its tools, its hook and its transcripts."""
