"""The decision log as one HTML page."""
