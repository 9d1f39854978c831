"""Seeds. Every random stream is named by the user's seed and what the stream is for."""

import hashlib
import os


def create_seed() -> int:
    """Return a random 40-bit seed, which is short enough to retype."""
    return int.from_bytes(os.urandom(5), "little")


def derive_seed(seed: int, *keys: int | str) -> int:
    """Return the 63-bit seed of the independent stream that `keys` name under `seed`."""
    name = "/".join(map(str, (seed, *keys))).encode(errors="surrogateescape")
    return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), "little") >> 1
