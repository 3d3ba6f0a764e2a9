"""Putting decisions in front of the model: at the start, at a prompt, after a file, and when a turn breaks a rule."""
