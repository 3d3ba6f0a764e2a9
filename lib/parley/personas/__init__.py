"""Personas, their skills and the workspaces that brief them."""
