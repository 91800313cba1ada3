"""Analyse a word-learning data set: `fit("my-data").save("my-report")`."""

import lazy_loader

# The names of __init__.pyi, imported on first use: the server reads tables with this package, and
# must not load NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
