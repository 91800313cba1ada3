"""Newcomers to a study of four conditions, for the tests of recruiting and of slots."""

from tests.support.servers import Visitor

STUDY = "order-effects"


def arrive(app, study=STUDY, **params):
    visitor = Visitor(app, study, params)
    _, visitor.reply = visitor.enrol()
    return visitor


def slots(app):
    return [person.slot for person in app.people()]
