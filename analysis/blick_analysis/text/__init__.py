"""Learn a new word from a few sentences, after Herbelot & Baroni (2017)."""

import lazy_loader

# The names of __init__.pyi, imported on first use, so that each command loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
