"""Counts the locals of the functions in a WebAssembly module."""

from io import SEEK_CUR, BytesIO

MOST_LOCALS = 49_000
"""The most locals that a function may have. Browsers allow 50,000, with the parameters."""
_HEADER, _CODE_SECTION = 8, 10


def _number(stream: BytesIO) -> int:
    found, shift = 0, 0
    while (byte := stream.read(1)[0]) & 0x80:
        found, shift = found | (byte & 0x7F) << shift, shift + 7
    return found | byte << shift


def _locals(body: BytesIO) -> int:
    """How many locals a function's body declares. They come in runs, each a count and a type."""
    count = 0
    for _ in range(_number(body)):
        count += _number(body)
        body.seek(1, SEEK_CUR)
    return count


def most_locals(module: bytes) -> int:
    stream = BytesIO(module[_HEADER:])
    while stream.read(1)[0] != _CODE_SECTION:
        stream.seek(_number(stream), SEEK_CUR)
    _number(stream)
    return max(_locals(BytesIO(stream.read(_number(stream)))) for _ in range(_number(stream)))
