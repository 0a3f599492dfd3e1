"""The Python examples of the README and the library's page, and the docs' links."""

import json
import re
from contextlib import nullcontext
from pathlib import Path

from harness.pages import examples
from harness.server import ROOT, table


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(examples("README.md", "python"), {})
    assert "neuroticism" in capsys.readouterr().out


def test_the_librarys_example_runs(pipeline, sample_clip, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("thinslice.pipeline.Pipeline", lambda: nullcontext(pipeline))
    names = ["anna.mp4", "ben.mp4", "chen.mp4"]
    Path("clips").mkdir()
    for path in "clip.mp4", *(f"clips/{name}" for name in names):
        Path(path).symlink_to(sample_clip)
    Path("labels.csv").write_bytes(table({n: [0.4 + i / 10] * 5 for i, n in enumerate(names)}))
    exec(examples("docs/python.md", "python"), {})
    scores, vector = capsys.readouterr().out.splitlines()
    assert "neuroticism" in scores and len(json.loads(vector)) == 5


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_docs_leads_to_a_file_and_a_heading():
    folders = ".", "docs", "client", "examples/*"
    links = [
        (page.name, page.parent / (target or page.name), anchor)
        for page in (page for folder in folders for page in ROOT.glob(f"{folder}/*.md"))
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?(.*?)\)", page.read_text("utf-8")
        )
    ]
    assert links
    assert [link for link in links if not link[1].exists()] == []
    assert [link for link in links if link[2] and link[2] not in anchors(link[1])] == []


def test_every_page_that_the_code_names_exists():
    folders = "app", "benchmarks", "models", "scripts"
    files = [ROOT / name for name in ("compose.yaml", "Dockerfile", "NOTICE")]
    files += [
        f for folder in folders for end in ("py", "toml") for f in ROOT.glob(f"{folder}/**/*.{end}")
    ]
    found = re.findall(
        r'(?:docs/|DOCS / ")([\w-]+\.md)', "".join(f.read_text("utf-8") for f in files)
    )
    assert set() < set(found) <= {page.name for page in ROOT.glob("docs/*.md")}
