"""Compressed input: gzip and Parquet. A small file could otherwise expand to fill the memory."""

import gzip
import io
import zlib

import pandas as pd

from ..utils.runtime import import_optional

MAX_DECOMPRESSED_BYTES = 10**9
BYTES_PER_CELL = 8  # in a frame, although Parquet may store a repeated value only once


def decompress_gzip(content: bytes) -> bytes:
    """Return the decompressed ``content``. Raise ValueError if it is corrupt or too large."""
    try:
        decompressed = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_DECOMPRESSED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"cannot be read as .gz: {error}") from None
    check_decompressed_size(len(decompressed), hint="decompress it first")
    return decompressed


def read_parquet(content: bytes) -> pd.DataFrame:
    """Return the columns of a Parquet file, including a named index."""
    pyarrow = import_optional("pyarrow")
    try:
        metadata = import_optional("pyarrow.parquet").read_metadata(io.BytesIO(content))
        row_groups = map(metadata.row_group, range(metadata.num_row_groups))
        encoded_size = sum(row_group.total_byte_size for row_group in row_groups)
        frame_size = metadata.num_rows * metadata.num_columns * BYTES_PER_CELL
        check_decompressed_size(max(encoded_size, frame_size), hint="use pandas.read_parquet")
        frame = pd.read_parquet(io.BytesIO(content))
    except (OSError, pyarrow.ArrowException) as error:
        raise ValueError(f"cannot be read as .parquet: {error}") from None
    if frame.empty:
        raise ValueError("there are no data rows")
    for name, column in frame.items():
        if pd.api.types.infer_dtype(column) == "time":  # as in a text file
            frame[name] = pd.to_timedelta(column.astype("string"))
    index_names = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(index_names).reset_index(drop=True).rename(columns=str)


def check_decompressed_size(byte_count: int, hint: str) -> None:
    """Raise ValueError, ending with ``hint``, if ``byte_count`` exceeds the limit."""
    if byte_count > MAX_DECOMPRESSED_BYTES:
        raise ValueError(
            f"the decompressed size must be at most {MAX_DECOMPRESSED_BYTES:,} bytes; {hint}"
        )
