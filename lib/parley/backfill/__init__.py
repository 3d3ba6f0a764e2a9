"""A first log from a project's history: mining likely decisions, and verifying their evidence."""
