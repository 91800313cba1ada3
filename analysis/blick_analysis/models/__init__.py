"""Word learners: what each predicts, and how well."""
