"""Whether a file has all the bytes that its container promises.

FFmpeg reads a cut-off file without an error, and for some containers shortens the declared length
to fit. The sizes in the container's outer structure tell exactly.
"""

import os
import struct
from typing import BinaryIO

MAX_PARTS = 200_000
MP4_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
MATROSKA_SEGMENT = 0x18538067
MATROSKA_MEDIA = (MATROSKA_SEGMENT, 0x1F43B675, 0xA3, 0xA0)  # also cluster and the two blocks
ASF_HEADER = bytes.fromhex("3026b2758e66cf11")
ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
TS_SYNC = b"G" * 5


def is_whole(file: BinaryIO) -> bool | None:
    """None when the container doesn't say."""
    size = file.seek(0, os.SEEK_END)
    head = _read(file, 0, 4096)
    if head[4:8] in MP4_FIRST_BOXES:
        return _mp4(file, size, head)
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _matroska(file, size)
    if head.startswith(b"RIFF") and head[8:12] == b"AVI ":
        declared = int.from_bytes(head[4:8], "little")
        return None if declared in (0, 0xFFFFFFFF) else declared + 8 <= size
    if head.startswith(ASF_HEADER) and (at := head.find(ASF_PROPERTIES)) > 0:
        declared = int.from_bytes(head[at + 40 : at + 48], "little")
        return declared <= size if declared else None
    for start, length in (0, 188), (4, 192):
        if head[start::length].startswith(TS_SYNC) and size % length:
            return False
    return None


def _read(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def _mp4(file: BinaryIO, size: int, head: bytes) -> bool | None:
    position, seen = 0, set()
    for _ in range(MAX_PARTS):
        if position + 8 > size:
            break
        length, kind, long_length = struct.unpack(">I4sQ", _read(file, position, 16).ljust(16))
        seen.add(kind)
        length = long_length if length == 1 else length
        if length < 8:  # runs to the end of the file, wherever that is
            return None if b"moov" in seen else False
        position += length
        if position > size and kind in (b"moov", b"moof", b"mdat"):
            return False
    if b"moov" not in seen:  # HEIF and AVIF stills have `meta` in its place
        return False if head[4:8] == b"ftyp" and b"meta" not in seen else None
    return True if b"mdat" in seen and b"moof" not in seen else None


def _matroska(file: BinaryIO, size: int) -> bool | None:
    position = 0
    for _ in range(MAX_PARTS):
        head = _read(file, position, 12).ljust(12, b"\0")
        id_bytes = 9 - head[0].bit_length()
        size_bytes = 9 - head[id_bytes].bit_length()
        position += id_bytes + size_bytes
        if id_bytes > 4 or size_bytes > 8 or position > size:
            break
        kind = int.from_bytes(head[:id_bytes])
        unknown = (1 << 7 * size_bytes) - 1
        length = int.from_bytes(head[id_bytes : id_bytes + size_bytes]) & unknown
        if length == unknown:  # written live: its children follow, with sizes of their own
            continue
        position += length
        if position > size:
            return False if kind in MATROSKA_MEDIA else None
        if kind == MATROSKA_SEGMENT:
            # An unfinished download can have its full size, with zeros for what is missing.
            return True if any(_read(file, max(0, position - 4096), 4096)) else None
    return None
