"""Making a sound database from whatever can be read of a damaged SQLite file."""
