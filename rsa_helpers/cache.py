"""The directory of files that can be downloaded or built again."""

import os
from pathlib import Path


def get_cache_directory() -> Path:
    """Return `RSA_CACHE_DIR`, or else the user's cache directory for rsa-book."""
    import pooch

    return Path(os.environ.get("RSA_CACHE_DIR") or pooch.os_cache("rsa-book")).expanduser()
