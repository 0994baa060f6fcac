"""gzip, and the limit on compressed input. A small file could expand to fill the memory."""

import gzip
import io
import zlib

MAX_DECOMPRESSED_BYTES = 10**9


def decompress_gzip(content: bytes) -> bytes:
    """Return the decompressed ``content``. Raise ValueError if it is corrupt or too large."""
    try:
        decompressed = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_DECOMPRESSED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"cannot be read as .gz: {error}") from None
    check_decompressed_size(len(decompressed), hint="decompress it first")
    return decompressed


def check_decompressed_size(byte_count: int, hint: str) -> None:
    """Raise ValueError, ending with ``hint``, if ``byte_count`` exceeds the limit."""
    if byte_count > MAX_DECOMPRESSED_BYTES:
        raise ValueError(
            f"the decompressed size must be at most {MAX_DECOMPRESSED_BYTES:,} bytes; {hint}"
        )
