from contextlib import ExitStack, closing

import pytest

from thinslice.runtime import exports
from thinslice.runtime.choice import Runtime
from thinslice.runtime.inference import Inference


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a runtime with an empty cache. It exports in this process, which is quicker."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(
        exports, "_export_in_child", lambda build, *rest: exports.export(build(), *rest)
    )
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(closing(Inference(Runtime.choose("cpu", name))))
