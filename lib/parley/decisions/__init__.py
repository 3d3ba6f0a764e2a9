"""The only code that says what was decided: sources, statuses, lineage, scope, search and discussions."""
