"""Codex: its tools and its rollouts."""
