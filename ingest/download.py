"""Downloads that resume, kept in a cache."""

import re
import time
from pathlib import Path

import httpx2
from filelock import FileLock

from conceptpath.base.errors import DownloadFailed, first_line
from conceptpath.base.hashing import text_hash
from conceptpath.base.progress import progress

ATTEMPTS, PAUSE_SECONDS = 3, 0.5


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def file_name(url: str) -> str:
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL as error:
        raise DownloadFailed(f"This is not a URL: {first_line(error)}.") from None
    return re.sub(r"[^\w.-]", "_", address.path.rpartition("/")[2]).strip(".")[:100] or "download"


def download(url: str, cache: Path, immutable: bool = False) -> Path:
    """The file at `url`. A cached copy is used if the server says it is current, or it never changes."""
    folder = cache / f"{text_hash(url):016x}"
    file = folder / file_name(url)
    folder.mkdir(parents=True, exist_ok=True)
    shown = httpx2.URL(url).copy_with(userinfo=b"", query=None)
    with FileLock(folder / ".lock"):
        if immutable and file.exists():
            return file
        for attempt in range(ATTEMPTS):
            time.sleep(attempt * PAUSE_SECONDS)
            try:
                _fetch(url, file)
                return file
            except httpx2.HTTPStatusError as error:
                cause = f"the server answered {error.response.status_code} {error.response.reason_phrase}"
                # S3 asks its clients to try a 500 or a 503 again.
                if not error.response.is_server_error:
                    raise DownloadFailed(f"{shown}: {cause}.") from None
            except httpx2.HTTPError as error:
                cause = first_line(error)
    raise DownloadFailed(f"{shown}: the download stopped ({cause}). Run the command again to resume it.")


def _fetch(url: str, file: Path) -> None:
    partial, version_file = file.with_name(".partial"), file.with_name(".version")
    version = version_file.read_text() if version_file.exists() else ""
    # Byte ranges count the file as stored, so it must not be compressed in transit.
    headers = {"Accept-Encoding": "identity"}
    if version and partial.exists():
        headers |= {"Range": f"bytes={partial.stat().st_size}-", "If-Range": version}
    elif version and file.exists():
        headers["If-None-Match" if version.endswith('"') else "If-Modified-Since"] = version

    with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=30) as response:
        if response.status_code == httpx2.codes.NOT_MODIFIED:
            return None
        if response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE and "Range" in headers:
            partial.unlink()
            return _fetch(url, file)
        response.raise_for_status()
        resumed = response.status_code == httpx2.codes.PARTIAL_CONTENT
        if not resumed:
            file.unlink(missing_ok=True)
        size = int(response.headers.get("Content-Length", 0)) or None
        with partial.open("ab" if resumed else "wb") as out, progress(f"Downloading {file.name}", size) as advance:
            version_file.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified", ""))
            for piece in response.iter_raw():
                advance(out.write(piece))
    partial.replace(file)
    return None
