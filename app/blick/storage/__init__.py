"""The database: connecting, migrating, and its tables."""
