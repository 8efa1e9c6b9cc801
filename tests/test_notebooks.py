from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("name", "pictures", "result"),
    [
        ("classify_molecules", 2, "{'ibuprofen': 'acid', 'phenethylamine': 'base'}"),
        ("explain_a_distance", 2, "<Match: distance"),
        ("train_wgdl", 4, "<Figure"),
    ],
)
def test_a_notebook_runs_in_a_real_kernel(name, pictures, result, tmp_path):
    notebook = nbformat.read(EXAMPLES / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == pictures
    assert any(result in data.get("text/plain", "") for data in shown)
