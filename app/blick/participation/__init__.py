"""A participant's course through a study: enrolling, saving, finishing and leaving."""
