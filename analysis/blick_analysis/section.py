"""A part of the report that is made elsewhere, and brings all that it needs."""

from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ReportSection(Protocol):
    @property
    def anchor(self) -> str:
        """The id of its <section>."""

    @property
    def title(self) -> str: ...

    @property
    def template(self) -> str:
        """Included with `section`, `figures` and `simulated`."""

    @property
    def findings(self) -> list[str]: ...

    @property
    def cautions(self) -> list[str]: ...

    @property
    def method(self) -> str: ...

    @property
    def tables(self) -> dict[str, pd.DataFrame]: ...

    def figures(self) -> dict[str, "Figure"]: ...

    def to_json(self) -> dict[str, Any]:
        """Merged into the top level of results.json."""
