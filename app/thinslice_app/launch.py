"""Starting a process: the checks that can fail at once, then the model beside everything else."""

import gc
import socket
from collections.abc import Callable

from thinslice.core.errors import SetupError
from thinslice_app.infra import folder, logs
from thinslice_app.infra.settings import Settings, is_loopback
from thinslice_app.models.pool import ModelPool
from thinslice_app.models.scorer import Prober, Scorer, load_pipeline, load_prober

# Garbage is searched for once this many objects are new. A page of profiles makes thousands that
# die with the request, and at Python's default the searches take a quarter of its time.
YOUNG_OBJECTS = 50_000


def launch(
    settings: Settings,
    *,
    api: bool,
    load: Callable[[Settings], Scorer] = load_pipeline,
    probe: Callable[[Settings], Prober] = load_prober,
) -> None:
    """Run the API, a worker or both, until a signal stops them."""
    port = settings.port if api else settings.worker_port
    if port is not None:
        _require_key(settings)
    folder.require_sources_apart(settings)
    logs.configure(settings.log_level)
    try:
        folder.make_private(settings.data_dir)
        take = folder.server_workspace if api else folder.worker_workspace
        workspace = take(settings.data_dir)
    except OSError as error:
        detail = f"The data folder can't be used ({error}). Name another with --data-dir."
        raise SetupError("data_dir_unusable", detail) from error
    listener = None if port is None else _bind(settings.host, port)
    model = ModelPool(settings, load) if settings.worker or not api else None

    # These take a second or two, in which the model's process is loading.
    gc.disable()  # what they make lives on, and searching it for garbage would add a third
    from thinslice_app.infra.problems import outage
    from thinslice_app.process import Process

    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()
    try:
        Process(settings, workspace, listener, model, probe(settings), api=api).run()
    except Exception as error:
        if problem := outage(error):
            cause = f" ({error.orig})" if hasattr(error, "orig") else ""
            raise SetupError(problem.code, problem.detail + cause) from error
        raise
    finally:
        if model:
            model.close()


def _require_key(settings: Settings) -> None:
    if not settings.api_keys and not is_loopback(settings.host):
        raise SetupError(
            "key_required",
            f"Other machines could reach {settings.host!r}, so the service needs an API key. "
            "Make one with `export THINSLICE_API_KEYS=$(thinslice key)`, and have clients send "
            "it as `Authorization: Bearer KEY`.",
        )


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        detail = f"Can't listen on {host}:{port} ({error.strerror}). Choose another --port."
        raise SetupError("port_unavailable", detail) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
