"""Files from the Hugging Face hub."""

import hashlib
import re
from functools import cache
from pathlib import Path


def hub_file(repository: str, name: str, revision: str | None = None) -> Path:
    """Once it is whole in the hub's cache, the network is not used. The client's errors have no common base."""
    import huggingface_hub as hub  # slow to import
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # the client may have read the environment before Elocute was imported
    cached = hub.try_to_load_from_cache(repository, name, revision=revision)
    if isinstance(cached, str) and _is_whole(Path(cached), Path(cached).stat().st_mtime_ns):
        return Path(cached)
    # This fails at once, where the download would retry for half a minute and log each attempt.
    hub.get_hf_file_metadata(hub.hf_hub_url(repository, name, revision=revision))
    return Path(hub.hf_hub_download(repository, name, revision=revision, force_download=isinstance(cached, str)))


@cache
def _is_whole(path: Path, _modified: int) -> bool:
    """The cache links to a file that is named for its digest: SHA-256 for a large one, and Git's for a small one."""
    name = path.readlink().name if path.is_symlink() else ""
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name):
        return True
    start = hashlib.sha256() if len(name) == 64 else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest() == name
