"""Find the published data files, downloading them if necessary, and verify their hashes."""

import os
from pathlib import Path
from typing import NamedTuple

import pooch

from rsa_helpers.cache import get_cache_directory
from rsa_helpers.core.arguments import require_choice

# The connect timeout and the read timeout.
TIMEOUT_S = (3, 10)


class DataUnavailable(OSError):
    """A data file is not on this computer, and cannot be downloaded now."""


class BadDataFile(ValueError):
    """A data file is truncated or altered, or a required one is missing from `RSA_DATA_DIR`."""


class DataFile(NamedTuple):
    """A published file: its name, base URL and hash, and whether `RSA_DATA_DIR` must hold it."""

    name: str
    base_url: str
    sha256: str
    is_required: bool = True

    @property
    def url(self) -> str:
        return f"{self.base_url}/{self.name}"


_GITHUB_URL = "https://raw.githubusercontent.com"
_TESSLER_URL = (
    f"{_GITHUB_URL}/mhtess/comparison-class/6c251cd08bfde6e21d74bb717c0256431e7a4c21/data"
)
_PSYCH_201_URL = f"{_GITHUB_URL}/marcelbinz/Psych-201/d7f620bdfe056d18019a84f5066fa04cdf2bb554"
_DEGEN_URL = f"{_GITHUB_URL}/thegricean/RE_production/435419e7c68dd58fc1082602365a1a05e587aafd"

FILES = {
    "inferences": DataFile(
        "auto-classified-data-full-w-freqs-final.csv",
        f"{_TESSLER_URL}/class-elicitation-prereg-final",
        "b2158dc1f467fff4ca2f287529f5cfbc1a60a015165e0b65d984b3be70fcaaa5",
    ),
    "endorsements": DataFile(
        "adjective-endorsement-prereg-trials-w-freqs.csv",
        f"{_TESSLER_URL}/adjective-endorsement-prereg-final",
        "fab1ce3e6da582dda0e2651ee168c278e600bccdffa75185b04a9563d9dfef18",
    ),
    "red_circles": DataFile(
        "prompts.jsonl.zip",
        f"{_PSYCH_201_URL}/vantiel2021probabilistic_pragmatics",
        "3b6fa0924f628206fe776b13fc58480977b80cb8c75ad10ec223b6d5fe32ad1b",
    ),
    "referring_expressions": DataFile(
        "bda_data.csv",
        f"{_DEGEN_URL}/models/bdaInput/colorSize",
        "d960efa3d6223aa39fac50393e76c79137e4801ce6ee139629e0839ead9521cb",
        is_required=False,
    ),
}


def available(download: bool = True, dataset: str | None = None) -> bool:
    """Return whether the data files are on this computer, after downloading any that are missing.

    By default this covers the files of chapters 8 to 10. For chapter 15's optional file, pass
    `dataset="referring_expressions"`. With `download=False`, or `RSA_OFFLINE=1`, there is no
    network access. The first failed download gives False, with no retry. A corrupt file, or a
    required one that is missing from `RSA_DATA_DIR`, raises `BadDataFile`.
    """
    if dataset is not None:
        require_choice("dataset", dataset, tuple(FILES))
    try:
        for name in [dataset] if dataset else [name for name in FILES if FILES[name].is_required]:
            fetch_file(name, download)
    except DataUnavailable:
        return False
    return True


def fetch_file(dataset: str, download: bool = True) -> Path:
    """Return the path of `FILES[dataset]`, after verifying its hash."""
    file = FILES[dataset]
    if data_directory := os.environ.get("RSA_DATA_DIR"):
        path = Path(data_directory).expanduser() / file.name
        advice = f"Save {file.url} there unchanged, or unset RSA_DATA_DIR to have it downloaded."
        if not (file.is_required or path.exists()):
            raise DataUnavailable(f"{path} is missing. {advice}")
        return _verify_file(path, file, advice)
    path = get_cache_directory() / "data" / file.name
    if not path.exists():
        if _is_offline() or not download:
            raise _build_unavailable_error(file, "downloads are turned off (see RSA_OFFLINE)")
        _download_file(file, path.parent)
    return _verify_file(path, file, "Delete it, and it will be downloaded again.")


def _is_offline() -> bool:
    return os.environ.get("RSA_OFFLINE", "").strip().lower() not in ("", "0", "false", "no")


def _download_file(file: DataFile, directory: Path) -> None:
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_S)
    try:
        pooch.retrieve(file.url, file.sha256, file.name, directory, downloader=downloader)
    except OSError as error:
        raise _build_unavailable_error(file, f"the download failed ({error})") from error
    except ValueError as error:  # a hash mismatch, as when a captive portal responds instead
        raise _build_unavailable_error(file, "the download was truncated or altered") from error


def _build_unavailable_error(file: DataFile, reason: str) -> DataUnavailable:
    return DataUnavailable(
        f"{file.name} is not on this computer, and {reason}. Try again online, or save "
        f"{file.url} in a directory and set RSA_DATA_DIR to that directory."
    )


def _verify_file(path: Path, file: DataFile, advice: str) -> Path:
    if not path.is_file():
        raise BadDataFile(f"{path} is missing. {advice}")
    if pooch.file_hash(str(path)) != file.sha256:
        raise BadDataFile(f"{path} is truncated or altered: its SHA-256 hash is wrong. {advice}")
    return path
