"""Views that take more than a small form."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import current_app, request
from jinja2.filters import do_filesizeformat

View = TypeVar("View", bound=Callable[..., Any])

_most_bytes: dict[object, int] = {}


def accepts(most_bytes: int) -> Callable[[View], View]:
    """Declared on the view, since the body is read before it runs, to check the form's token."""

    def declare(view: View) -> View:
        _most_bytes[view] = most_bytes
        return view

    return declare


def allow_view_its_size() -> None:
    if most := _most_bytes.get(current_app.view_functions.get(request.endpoint or "")):
        request.max_content_length = request.max_form_memory_size = most


def too_large() -> str:
    most = do_filesizeformat(request.max_content_length or 0)
    return f"Nothing was changed. This form takes at most {most}."
