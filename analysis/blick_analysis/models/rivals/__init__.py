"""Rivals of the paper's model. Each file here that has `MODELS` is entered in the comparison."""
