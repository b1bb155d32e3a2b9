"""Runs against a plan: suites, gates, reports and replay."""
