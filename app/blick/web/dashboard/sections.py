"""The dashboard's parts. Each stands behind the login, and each of its forms needs the token."""

from blick.web.dashboard import downloads, login, payments, people, report, studies
from blick.web.editor import editing, releasing, starting

PARTS = (login, studies, people, payments, report, downloads, starting, editing, releasing)
BLUEPRINTS = [part.blueprint for part in PARTS]
