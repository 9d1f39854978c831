"""Opening compressed files, and recognizing archives, which are not supported."""

import importlib
import lzma
import os
import re
import zlib
from compression import zstd
from contextlib import suppress
from typing import IO, cast

from xopen import xopen

COMPRESSIONS = ("gz", "xz", "bz2", "zst", "lzma")
_ARCHIVE = re.compile(
    rf"\.(zip|7z|rar|tar(\.({'|'.join(COMPRESSIONS)}))?|t(gz|bz2?|xz|lz|zst)|lz4?|(cnf|tar)\.z)$",
    re.IGNORECASE,
)

READ_ERRORS: tuple[type[Exception], ...] = (
    OSError,
    EOFError,
    lzma.LZMAError,
    zlib.error,
    zstd.ZstdError,
)
"""The exceptions that reading a corrupt or truncated file can raise."""
# Where they are installed, xopen reads gzip with one of these, and each has an error of its own.
for _library in ("isal.isal_zlib", "zlib_ng.zlib_ng"):
    with suppress(ImportError):
        READ_ERRORS += (importlib.import_module(_library).error,)


def is_archive(name: str) -> bool:
    """Whether the file `name` has the suffix of an archive, which the user has to unpack."""
    return _ARCHIVE.search(name) is not None


def open_decompressed(source: str | IO[bytes]) -> IO[bytes]:
    """Open `source` for reading. Its suffix, or else its first bytes, select the codec."""
    name = source if isinstance(source, str) else ""
    if name.lower().endswith(".gz") and os.path.isfile(name) and not os.path.getsize(name):
        raise EOFError("it is empty")  # Only gzip's readers take no bytes for a whole file.
    # The older LZMA format has no signature to know it by, but the reader of xz takes it too.
    return xopen(source, "rb", threads=0, format="xz" if name.lower().endswith(".lzma") else None)


def open_compressed(path: str) -> IO[bytes]:
    """Open `path` for writing, with the codec that its suffix selects."""
    if path.endswith(".lzma"):
        return cast(IO[bytes], lzma.open(path, "wb", format=lzma.FORMAT_ALONE))
    if path.endswith(".zst"):
        # xopen would leave out the checksum, and a damaged file could then be another formula.
        options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
        return cast(IO[bytes], zstd.open(path, "wb", options=options))
    return xopen(path, "wb", threads=0)
