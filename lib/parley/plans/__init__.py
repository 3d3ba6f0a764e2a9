"""Specs, stories, the task board and gates."""
