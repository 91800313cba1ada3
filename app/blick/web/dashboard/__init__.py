"""The experimenter's pages: an app of their own, so that participants meet no cookie or login."""
