"""How one piece of logic serves both clients.

An operation is a generator that does no waiting of its own. It yields the steps below, and a
runner, blocking or asynchronous, carries out each one and sends back what came of it.
"""

import math
import threading
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, ExitStack
from contextvars import copy_context
from dataclasses import dataclass
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

import httpx

P = ParamSpec("P")
T = TypeVar("T")

GRACE_SECONDS = 1.0  # how long after the `timeout` a reply may still arrive


@dataclass(frozen=True)
class Send:
    """Gives the response. With `stream`, the body of a successful one is left for `Read`."""

    request: httpx.Request
    stream: bool = False


class Read:
    """Gives the next bytes of the streamed body, or None at its end."""


class TimeLeft:
    """Gives the seconds that are left of the call's `timeout`. Without one, that is infinity."""


@dataclass(frozen=True)
class Sleep:
    seconds: float


@dataclass(frozen=True)
class Emit(Generic[T]):
    """Hands an item to the caller."""

    item: T


Steps = Generator[Send | Read | Sleep | TimeLeft, Any, T]
Items = Generator[Send | Read | Sleep | TimeLeft | Emit[T], Any, None]


def _advance(steps: Items[T], outcome: Any) -> Send | Read | Sleep | TimeLeft | Emit[T] | None:
    try:
        return steps.throw(outcome) if isinstance(outcome, Exception) else steps.send(outcome)
    except StopIteration:
        return None


def _deadline(timeout: float | None) -> float:
    return math.inf if timeout is None else time.monotonic() + timeout


def _patience(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0) + GRACE_SECONDS


def _overdue(request: httpx.Request) -> httpx.TimeoutException:
    return httpx.TimeoutException("the timeout passed", request=request)


class Blocking:
    _http: httpx.Client

    def _send_by(self, deadline: float, request: httpx.Request, stream: bool) -> httpx.Response:
        """httpx limits each read and write but not their sum, so a thread makes the exchange."""
        if deadline == math.inf:
            return self._http.send(request, stream=stream)
        seconds, reply = _patience(deadline), Future[httpx.Response]()
        limits = request.extensions["timeout"]  # shortened, so that a thread left behind ends
        limits |= {stage: min(limit or seconds, seconds) for stage, limit in limits.items()}

        def send() -> None:
            try:
                reply.set_result(self._http.send(request, stream=stream))
            except Exception as error:
                reply.set_exception(error)

        threading.Thread(target=copy_context().run, args=(send,), daemon=True).start()
        try:
            return reply.result(seconds)
        except TimeoutError:
            raise _overdue(request) from None

    def _run(self, steps: Items[T], timeout: float | None = None) -> Iterator[T]:
        outcome: Any = None
        deadline = _deadline(timeout)
        with ExitStack() as stack:
            while step := _advance(steps, outcome):
                outcome = None
                try:
                    match step:
                        case Send(request, stream):
                            outcome = self._send_by(deadline, request, stream)
                            if not outcome.is_success:
                                outcome.read()
                            elif stream:
                                stack.callback(outcome.close)
                                body = outcome.iter_bytes()
                        case Read():
                            outcome = next(body, None)
                        case TimeLeft():
                            outcome = deadline - time.monotonic()
                        case Sleep(seconds):
                            time.sleep(seconds)
                        case Emit(item):
                            yield item
                except httpx.RequestError as error:
                    outcome = error


class Awaiting:
    _http: httpx.AsyncClient

    async def _send_by(
        self, deadline: float, request: httpx.Request, stream: bool
    ) -> httpx.Response:
        from anyio import move_on_after

        with move_on_after(_patience(deadline)):
            return await self._http.send(request, stream=stream)
        raise _overdue(request)

    async def _run(self, steps: Items[T], timeout: float | None = None) -> AsyncIterator[T]:
        from anyio import sleep  # httpx brings it, and blocking programs needn't import it

        outcome: Any = None
        deadline = _deadline(timeout)
        async with AsyncExitStack() as stack:
            while step := _advance(steps, outcome):
                outcome = None
                try:
                    match step:
                        case Send(request, stream):
                            outcome = await self._send_by(deadline, request, stream)
                            if not outcome.is_success:
                                await outcome.aread()
                            elif stream:
                                stack.push_async_callback(outcome.aclose)
                                body = outcome.aiter_bytes()
                        case Read():
                            outcome = await anext(body, None)
                        case TimeLeft():
                            outcome = deadline - time.monotonic()
                        case Sleep(seconds):
                            await sleep(seconds)
                        case Emit(item):
                            yield item
                except httpx.RequestError as error:
                    outcome = error


def _as_item(steps: Steps[T]) -> Items[T]:
    yield Emit((yield from steps))


def _timeout(arguments: dict[str, Any]) -> float | None:
    return arguments.get("timeout")


def _bind(method: Callable[..., Any], client: object) -> Any:
    return method if client is None else MethodType(method, client)


class operation(Generic[P, T]):
    """A method that returns its result on `Client`, and is a coroutine on `AsyncClient`.

    If it is called with a `timeout`, that bounds all of its steps together.
    """

    def __init__(self, logic: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        def blocking(client: Blocking, /, *args: P.args, **kwargs: P.kwargs) -> T:
            steps = _as_item(logic(client, *args, **kwargs))
            [result] = client._run(steps, _timeout(kwargs))
            return result

        async def awaiting(client: Awaiting, /, *args: P.args, **kwargs: P.kwargs) -> T:
            steps = _as_item(logic(client, *args, **kwargs))
            [result] = [item async for item in client._run(steps, _timeout(kwargs))]
            return result

        self._blocking, self._awaiting = wraps(logic)(blocking), wraps(logic)(awaiting)

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: type) -> Any:
        return _bind(self._awaiting if issubclass(owner, Awaiting) else self._blocking, client)


class iteration(Generic[P, T]):
    """A method for `for` on `Client`, and for `async for` on `AsyncClient`."""

    def __init__(self, logic: Callable[Concatenate[Any, P], Items[T]]) -> None:
        def method(client: Blocking | Awaiting, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return client._run(logic(client, *args, **kwargs))

        self._method = wraps(logic)(method)

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, client: object, owner: type) -> Any:
        return _bind(self._method, client)
