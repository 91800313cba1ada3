"""Drafts, and the source files of each version: what the editor does."""
