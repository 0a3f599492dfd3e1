import os
from pathlib import Path

import pytest

from thinslice.core.bundle import SAMPLE


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("THINSLICE_CORPUS")
    if not folder or folder == "none":
        # CI must not pass for want of the corpus, unless it says that it has none.
        stop = pytest.fail if os.environ.get("CI") == "true" and not folder else pytest.skip
        stop("set THINSLICE_CORPUS to the First Impressions folder, or to `none`")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def released_model():
    """The model that version 0.1.0 bundled."""
    return Path(__file__).parent / "released" / "model"


@pytest.fixture(scope="session")
def sample_clip():
    return SAMPLE


@pytest.fixture(scope="session")
def pipeline():
    from thinslice.pipeline import Pipeline

    with Pipeline(device="cpu") as loaded:
        yield loaded
