"""Public files, downloaded once and known by their SHA-256."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from ..base.errors import InputError
from ..base.places import cache_folder

TIMEOUT_SECONDS = 30


def fetch(url: str, sha256: str, *, option: str = "--data") -> Path:
    """The local copy of the file at ``url``, which is downloaded unless the cache has it.

    ``option`` is how the user can give a copy instead.
    """
    import pooch

    address = urlsplit(url)
    if address.scheme not in ("http", "https"):
        raise InputError(f"{url}: only http and https addresses are downloaded")
    if not re.fullmatch("[0-9a-fA-F]{64}", sha256):
        raise InputError(f"{url}: sha256 must be 64 hexadecimal digits, not '{sha256}'")
    digest = sha256.lower()
    # The name is kept because readers go by its suffix.
    name = re.sub(r"[^\w.-]", "_", PurePosixPath(unquote(address.path)).name).strip(".")
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    folder = cache_folder() / "downloads" / digest
    try:
        found = pooch.retrieve(url, digest, name or "download", folder, downloader=downloader)
    except OSError as error:
        raise InputError(
            f"{url} could not be downloaded: {error}. With a local copy, pass {option}."
        ) from error
    except ValueError as error:
        raise InputError(f"{url} is not the file that was expected. {error}") from error
    return Path(found)
