"""The worked notebook runs from top to bottom, in a real kernel."""

from pathlib import Path

import pytest

REASON = "needs the notebook group: uv run --group notebook pytest"
nbclient = pytest.importorskip("nbclient", reason=REASON)
nbformat = pytest.importorskip("nbformat", reason=REASON)
NOTEBOOK = Path(__file__).parents[2] / "docs" / "own-model.ipynb"


def test_the_notebook_places_its_model_in_the_comparison(tmp_path, monkeypatch):
    for name in ("TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear them before committing."
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600, startup_timeout=300)

    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    tables = [text for one in shown if "bits_per_trial" in (text := one.get("text/plain", ""))]
    assert ["doubtful" in table for table in tables] == [False, True]
    assert any("image/png" in one for one in shown)
    (report,) = tmp_path.glob("*/report/report.html")
    assert "doubtful" in report.read_text(encoding="utf-8")
