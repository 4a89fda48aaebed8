"""Contexts, and how a pipeline comes by one."""

from __future__ import annotations

import dataclasses
import os
import threading
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeAlias, TypeVar

from . import _core
from ._arrays import HOST, gpu_of
from .options import Options

Progress: TypeAlias = Callable[[float], bool | None] | None
"""Told the fraction done, perhaps on another thread. Returning False or raising cancels."""

OptionsT = TypeVar("OptionsT", bound=Options)

# A forked child has neither its parent's threads nor its stream, so it plans anew.
_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


os.register_at_fork(after_in_child=_count_fork)


class Context:
    """Threads, memory pools and a stream, for pipelines to share. Their calls take turns.

    `device` is "cpu", "cuda" or "cuda:N". 0 `threads` is all that the process may use.
    """

    def __init__(self, device: str = "cpu", threads: int = 0) -> None:
        if not isinstance(device, str):
            raise TypeError(f'device must be a name such as "cpu" or "cuda:0", not {device!r}')
        if not hasattr(threads, "__index__"):
            raise TypeError(f"threads must be a whole number, or 0 for all, not {threads!r}")
        self._arguments = (device, threads)
        self._opened = (_forks, _core.Context(device, threads))

    @property
    def _native(self) -> _core.Context:
        if self._opened[0] != _forks:
            self._opened = (_forks, _core.Context(*self._arguments))
        return self._opened[1]

    @property
    def device(self) -> str:
        return self._native.name

    @property
    def threads(self) -> int:
        return self._native.threads

    def synchronize(self) -> None:
        """Waits for the work that is queued on the GPU, and lets go of its inputs."""
        self._native.synchronize()

    def trim(self) -> None:
        """Returns idle memory to the system."""
        self._native.trim()

    def __reduce__(self) -> tuple[Any, ...]:
        return Context, self._arguments

    def __repr__(self) -> str:
        return f"Context({self.device!r}, threads={self.threads})"


Device: TypeAlias = str | Context | None
"""A context, a device's name, or None for wherever the first array is."""


def _name_of(gpu: int) -> str:
    return "cpu" if gpu == HOST else f"cuda:{gpu}"


class _QuickContexts(threading.local):
    def __init__(self) -> None:
        self.by_arguments: dict[tuple[str, int], Context] = {}


_quick = _QuickContexts()


def quick_context(device: Device, threads: int, array: Any) -> Context:
    """The calling thread's own context, so that quick calls find threads and memory ready."""
    if isinstance(device, Context):
        return device
    arguments = (_name_of(gpu_of(array)) if device is None else device, threads)
    if arguments not in _quick.by_arguments:
        _quick.by_arguments[arguments] = Context(*arguments)
    context = _quick.by_arguments[arguments]
    # It is busy if this call comes from a progress callback.
    return Context(*arguments) if context._native.is_busy else context


def trim() -> None:
    """Returns to the system the memory that this thread's quick calls keep for reuse."""
    for context in _quick.by_arguments.values():
        context.trim()


class Pipeline(Generic[OptionsT]):
    """Plans once for each device that it meets. It pickles as its arguments, without its state."""

    _native_class: str

    def __init__(
        self,
        kind: type[OptionsT],
        options: OptionsT | None,
        keywords: Mapping[str, Any],
        device: Device,
        threads: int,
    ) -> None:
        if options is None:
            options = kind(**keywords)
        elif not isinstance(options, kind):
            raise TypeError(f"options must be {kind.__name__}, not {type(options).__name__}")
        elif keywords:
            options = dataclasses.replace(options, **keywords)
        self._options = options
        self._context = device if isinstance(device, Context | None) else Context(device, threads)
        self._threads = threads
        self._plans: dict[tuple[int, int], Any] = {}
        if self._context is not None:
            self._plan_for(None)

    @property
    def options(self) -> OptionsT:
        return self._options

    def _plan_arguments(self) -> tuple[Any, ...]:
        """What the compiled class takes after its options."""
        return ()

    def _plan_for(self, array: Any) -> Any:
        gpu = gpu_of(array) if self._context is None else HOST
        plan = self._plans.get((_forks, gpu))
        if plan is None:
            context = self._context or Context(_name_of(gpu), self._threads)
            make = getattr(_core, self._native_class)
            plan = make(context._native, self._options.texts(), *self._plan_arguments())
            plan = self._plans.setdefault((_forks, gpu), plan)
        return plan

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_plans": {}}


class SeriesPipeline(Pipeline[OptionsT]):
    """Follows one series at a time, on the device of its reference."""

    _series: Any = None

    def _start(self, reference: Any, *arguments: Any) -> None:
        plan = self._plan_for(reference)
        plan.start(reference, *arguments)
        self._series = plan

    def _started(self) -> Any:
        if self._series is None:
            raise ValueError("no series has begun: call start() first")
        return self._series

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_series": None}
