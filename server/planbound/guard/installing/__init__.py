"""Putting a plan in force in the agents of a project, taking it out, and telling whether it holds."""
