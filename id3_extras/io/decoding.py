"""Decoding of a text file, with detection of its encoding."""

import io
import re
from itertools import filterfalse, islice

from toolz import unique

from ..utils.messages import Message, Parameter, warn
from ..utils.runtime import import_optional

SAMPLE_BYTE_COUNT = 20_000  # of a file that may be UTF-16
UNICODE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ASIAN_ENCODINGS = ["gb18030", "big5hkscs", "cp932", "cp949", "cp874"]
WINDOWS_ENCODINGS = [f"cp{code_page}" for code_page in range(1250, 1259)]
CANDIDATE_ENCODINGS = UNICODE_ENCODINGS + ASIAN_ENCODINGS + WINDOWS_ENCODINGS
ASCII_BYTES = bytes(range(128))
DELIMITERS_TO_NEWLINES = bytes.maketrans(b",;\t\r", b"\n\n\n\n")
NON_ASCII_WORD = re.compile(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][@-\xff]")  # two bytes of one
MIN_NON_ASCII_CHARACTERS = 8  # with fewer distinct ones, the detected encoding is uncertain
NON_ASCII_EXAMPLE = re.compile(r"\w{0,10}[^\x00-\x7f]\w{0,10}")
ACCIDENTAL_UTF_8 = re.compile("[\u0100-\u07ff]+")  # some GBK characters decode to these
TRAILING_CHARACTERS = "\r\n\x1a"  # empty lines, and the DOS end-of-file character
BINARY_FILE_MESSAGE = Message(
    "expected a text file, got binary data; save it as CSV or .xlsx, or pass ",
    Parameter("encoding", ...),
)


def decode_text(content: bytes, encoding: str | None) -> str:
    """Return ``content`` as text with Unix line endings, without trailing empty lines."""
    try:
        used_encoding = encoding or detect_encoding(content)
        text = content.decode(used_encoding)
    except (LookupError, UnicodeError) as error:
        raise ValueError(
            Message(f"{error}; pass the correct encoding, such as ", Parameter("encoding", "gbk"))
        ) from None
    if "\0" in text:
        raise ValueError(BINARY_FILE_MESSAGE)
    if not encoding and not text.isascii():
        warn_on_uncertain_encoding(text, used_encoding)
    text = text.removeprefix("\ufeff").rstrip(TRAILING_CHARACTERS)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def detect_encoding(content: bytes) -> str:
    """Run chardet on the distinct cells of ``content`` that contain a non-ASCII word.

    Repeated cells make chardet rule out Chinese, and it classifies an isolated symbol, as in
    £10.50, as a Thai letter.
    """
    sample = content[:SAMPLE_BYTE_COUNT]
    if b"\0" not in sample:  # UTF-16 cannot be split at single bytes
        if content.isascii():
            return "ascii"
        non_ascii_lines = filterfalse(bytes.isascii, io.BytesIO(content))
        cells = b"".join(non_ascii_lines).translate(DELIMITERS_TO_NEWLINES).split(b"\n")
        non_ascii_cells = filterfalse(bytes.isascii, cells)
        sample = b"\n".join(filter(NON_ASCII_WORD.search, dict.fromkeys(non_ascii_cells)))
    chardet = import_optional("chardet")
    detection = chardet.detect(
        sample, include_encodings=CANDIDATE_ENCODINGS, empty_input_encoding="cp1252"
    )
    encoding: str | None = detection["encoding"]
    if not encoding:
        raise ValueError(BINARY_FILE_MESSAGE)
    return encoding


def warn_on_uncertain_encoding(text: str, encoding: str) -> None:
    """Warn if ``text`` has too few distinct non-ASCII characters to confirm ``encoding``."""
    non_ascii_text = text.encode().translate(None, ASCII_BYTES).decode()
    characters = "".join(islice(unique(non_ascii_text), MIN_NON_ASCII_CHARACTERS))
    is_accidental = encoding.lower() == "utf-8" and ACCIDENTAL_UTF_8.fullmatch(characters)
    is_certain = encoding.lower().startswith("utf") and not is_accidental
    if is_certain or len(characters) >= MIN_NON_ASCII_CHARACTERS:
        return
    if example := NON_ASCII_EXAMPLE.search(text):
        problem = f"detected the encoding {encoding} from little text, such as {example[0]!r}"
        warn(Message(f"{problem}; if that is garbled, pass ", Parameter("encoding", ...)))
