"""The dashboard's parts. Each stands behind the login, and each of its forms needs the token."""

from blick.web.dashboard import downloads, login, people, studies

BLUEPRINTS = (login.blueprint, studies.blueprint, people.blueprint, downloads.blueprint)
