"""The only part of blick that knows Flask."""
