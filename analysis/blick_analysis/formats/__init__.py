"""Files and words as people write them. The app shares these, so nothing here loads NumPy."""
