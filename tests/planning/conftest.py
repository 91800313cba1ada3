import pytest
from click.testing import CliRunner

from blick.cli import main


@pytest.fixture
def blick():
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture
def simulate(blick, tmp_path):
    """Runs `blick simulate`, and gives the data set's path."""

    def run(study, people, *options, out="data"):
        result = blick(
            "simulate", study, "--out", tmp_path / out, "--participants", people, *options
        )
        assert result.exit_code == 0, result.output
        return tmp_path / out

    return run


@pytest.fixture
def small_pools(monkeypatch):
    monkeypatch.setattr("blick_analysis.planning.pool._FEWEST_AND_MOST", (6_000, 15_000))
