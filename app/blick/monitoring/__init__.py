"""What an experimenter sees of a running study, and does to it."""
