"""The hypothesis space, and how far it can be trusted."""

from blick_analysis.tree.hierarchy import Tree, design_tree, ratings_tree

__all__ = ["Tree", "design_tree", "ratings_tree"]
