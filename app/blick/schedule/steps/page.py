"""Instructions, or a break."""

from blick.schedule.steps.base import Step


class Page(Step):
    page: str

    typical_seconds = 15

    def phase(self) -> str:
        if self.page.startswith("block-"):
            return "trials"
        return "ratings" if self.page == "break" else self.page

    def shown(self) -> str:
        return self.page
