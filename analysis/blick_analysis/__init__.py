"""Analyse a word-learning data set."""
