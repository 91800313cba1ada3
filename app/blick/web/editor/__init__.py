"""The editor, within the dashboard."""
