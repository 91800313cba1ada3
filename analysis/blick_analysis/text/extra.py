"""The libraries of the `text` extra, which are imported only when a job needs them."""

from importlib.util import find_spec

from blick_analysis.formats.errors import InputError


class UnavailableError(InputError):
    """Something has to be installed or downloaded first. The message says how."""


def require(*libraries: str) -> None:
    """Say what to install unless all these libraries are there."""
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise UnavailableError(
            f"This needs blick's `text` extra ({', '.join(missing)} not installed). In blick's "
            'folder, run `uv sync --extra text`; or install blick again as ".[text]", with '
            "`uv tool install` or `pip install`."
            + (" gensim needs Python 3.13 or older." if "gensim" in missing else "")
        )
