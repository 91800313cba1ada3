"""What one participant sees, as a pure function of a study, a slot and a seed."""
