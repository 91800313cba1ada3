"""Simulated learners and raters, and how many of them a study needs."""
