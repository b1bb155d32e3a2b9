"""One file a trace format, and what they share."""
