"""Threads, the garbage collector and optional dependencies."""

from __future__ import annotations

import gc
import importlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
THREAD_COUNT = 2
MIN_PARALLEL_ELEMENT_COUNT = 500_000


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], element_count: int
) -> list[Result]:
    """Map ``function`` over ``items``, in threads if the work covers many array elements.

    NumPy and Arrow release the GIL. Where threads cannot start, as in Pyodide, this runs serially.
    """
    if element_count > MIN_PARALLEL_ELEMENT_COUNT and len(items) > 1:
        with suppress(RuntimeError), ThreadPoolExecutor(THREAD_COUNT) as executor:
            return list(executor.map(function, items))
    return list(map(function, items))


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the cyclic garbage collector, which is slow while many dicts are being created.

    Only a caller that finds it enabled changes it, so concurrent threads cannot leave it disabled.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def import_optional(module: str, package: str = "") -> Any:
    """Import ``module``, or raise an ImportError that names the package to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise make_import_error(package or module.partition(".")[0]) from error


def make_import_error(package: str) -> ImportError:
    """Return the error for an optional dependency that is absent or too old.

    >>> print(make_import_error("scipy"))
    missing optional dependency: python -m pip install scipy
    """
    return ImportError(f"missing optional dependency: python -m pip install {package}")
