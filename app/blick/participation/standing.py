"""The former name of `status_changes`."""

from blick.participation.status_changes import erase, exclude, include

__all__ = ["erase", "exclude", "include"]
