"""Simulated participants, for trying a study and planning its size."""
