"""The dashboard's parts. Each stands behind the login, and each of its forms needs the token."""

from blick.web.dashboard import downloads, login, people, studies
from blick.web.editor import editing, releasing, starting

BLUEPRINTS = [
    part.blueprint for part in (login, studies, people, downloads, starting, editing, releasing)
]
