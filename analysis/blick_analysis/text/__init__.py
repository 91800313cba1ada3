"""Learn a new word from a few sentences, after Herbelot & Baroni (2017)."""
