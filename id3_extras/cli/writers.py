"""Output to the terminal and to files.

The ``encode_*`` functions return the contents of a file as chunks for ``write_atomically``.
"""

import io
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TextIO

from ..backend import to_dot
from ..export import plot
from ..export.text import rules
from ..io.records import Dialect
from ..tree.serialization import to_json
from ..utils.core import Tree
from ..utils.messages import format_value
from ..utils.runtime import import_optional
from .arguments import TABLE_SUFFIXES, format_message
from .table_formats import encode_table

IMAGE_DPI = 200
PROGRESS_DELAY = 2  # seconds


# Streams and files --------------------------------------------------------------------------------


def print_text(text: str, stream: TextIO) -> None:
    """Print ``text`` in a terminal's own encoding, or in UTF-8 if ``stream`` is redirected."""
    if hasattr(stream, "buffer"):
        encoding = stream.encoding if stream.isatty() else "utf-8"
        content = f"{text}\n".replace("\n", os.linesep).encode(encoding, "backslashreplace")
        stream.flush()
        stream.buffer.write(content)
    else:
        stream.write(f"{text}\n")
    stream.flush()


def print_diagnostic(message: str) -> None:
    """Print a warning or an error to stderr, on one line."""
    print_text(f"id3: {format_value(format_message(message))}", sys.stderr)


def track_progress(steps: range, description: str) -> Iterable[int]:
    """Yield ``steps``, with a progress bar if they take long and stderr is a terminal."""
    from tqdm import tqdm  # slow to import, and most commands do not need it

    return tqdm(steps, description, unit="fold", delay=PROGRESS_DELAY, leave=False, disable=None)


def write_atomically(chunks_by_path: Mapping[Path, Iterable[bytes]]) -> None:
    """Write temporary files and then rename them, so that a failed write changes no path."""
    temporary_paths = {
        path: path.resolve().with_name(f".{uuid.uuid4().hex}.tmp") for path in chunks_by_path
    }
    try:
        for path, temporary_path in temporary_paths.items():
            destination = path.resolve()
            if destination.exists():
                destination.open("ab").close()  # fail if it is read-only, or locked by Excel
            with temporary_path.open("xb") as file:
                if destination.exists():
                    shutil.copymode(destination, temporary_path)
                file.writelines(chunks_by_path[path])
        for path, temporary_path in temporary_paths.items():
            temporary_path.replace(path.resolve())
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for temporary_path in filter(Path.exists, temporary_paths.values()):
            temporary_path.unlink()


# File contents ------------------------------------------------------------------------------------


def encode_text(text: str) -> list[bytes]:
    """Encode ``text`` as UTF-8, with a final newline."""
    return [(text.removesuffix("\n") + "\n").encode()]


def encode_tree(tree: Tree, suffix: str) -> Iterable[bytes]:
    """Encode ``tree`` as JSON, DOT, a rule table or an image, according to ``suffix``."""
    if suffix == ".json":
        return encode_text(to_json(tree))
    if suffix == ".dot":
        return encode_text(to_dot(tree))
    if suffix in TABLE_SUFFIXES:
        return encode_rules(tree, suffix)
    return encode_image(tree, suffix)


def encode_image(tree: Tree, suffix: str) -> list[bytes]:
    """Plot ``tree`` in the image format of ``suffix``."""
    figure = plot(tree).figure
    buffer = io.BytesIO()
    figure.savefig(buffer, format=suffix.removeprefix("."), dpi=IMAGE_DPI)
    import_optional("matplotlib.pyplot").close(figure)
    return [buffer.getvalue()]


def encode_rules(tree: Tree, suffix: str) -> Iterable[bytes]:
    """Encode the rules of ``tree`` as a table, numbered from 1 as in a scored file."""
    table = rules(tree)
    table.insert(0, "rule", range(1, len(table) + 1))
    return encode_table([table], suffix, Dialect())
