"""The package as users install it, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_scores_a_clip(source, tmp_path, sample_clip, pipeline):
    # The dependencies are this environment's; thinslice itself is the installed copy.
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", "-q", "--no-deps", "-t", site, source(tmp_path)], check=True)
    assert {path.name for path in site.glob("[!.]*") if path.suffix != ".dist-info"} == {
        *("bin", "thinslice", "thinslice_app")
    }
    assert "non-commercial" in next(site.glob("*.dist-info/METADATA")).read_text("utf-8")
    assert list(site.glob("thinslice_app/web/**/index.html"))
    shutil.copy(sample_clip, tmp_path / "clip.mp4")
    output = subprocess.check_output(
        [site / "bin" / "thinslice", "predict", "--json", "clip.mp4"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
    )
    scores = [trait["score"] for trait in json.loads(output)["traits"].values()]
    assert scores == pytest.approx(pipeline.read(sample_clip).scores, abs=1e-3)
