import re
import runpy
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from graphmover.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    text, namespace = page.read_text(encoding="utf-8"), {}
    for snippet in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(snippet, namespace)
    plt.close("all")

    rows = (f"{'C' * n}{end},{end}\n" for n in range(1, 13) for end in "ON")
    Path("molecules.csv").write_text("smiles,active\n" + "".join(rows))
    Path("new.smi").write_text("CC(C)O\n")
    for command in re.findall(r"^graphmover ([a-z]+ [\w.]+\.\w+.*)", text, re.MULTILINE):
        assert main(shlex.split(command, comments=True)) == 0

    for link, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", text):
        target = page.parent / link if link else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_api_reference_is_current():
    reference = runpy.run_path(ROOT / "docs" / "write_api.py")["reference"]()
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == reference, "run `make docs`"
