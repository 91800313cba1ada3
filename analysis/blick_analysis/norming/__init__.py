"""Norms for a set of pictures: what people call each, and how typical they find it."""

from blick_analysis.norming.section import Norming, norming_of

__all__ = ["Norming", "norming_of"]
