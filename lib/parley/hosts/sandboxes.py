"""Whether a host's sandbox confines this process."""

from __future__ import annotations

import errno
import os
import stat
import tempfile

from parley import places
from parley.hosts.dialects import SESSION_VARIABLES

SANDBOX_VARIABLES = ("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CURSOR_SANDBOX", "SANDBOX_RUNTIME")
HOST_VARIABLES = (*SESSION_VARIABLES, "GEMINI_CLI")  # Set in the model's shell, with or without a sandbox.


def is_inside() -> bool:
    """Not every sandbox names itself: Codex's on Linux does not, once it allows the network."""
    if any(map(os.environ.get, SANDBOX_VARIABLES)):
        return True
    return any(map(os.environ.get, HOST_VARIABLES)) and _is_kept_from_own_data()


def _is_kept_from_own_data() -> bool:
    """Whether a write to Parley's folder fails although the folder's permissions allow it."""
    try:
        about = places.data().stat()
        if about.st_uid == os.geteuid() and about.st_mode & stat.S_IWUSR:
            tempfile.TemporaryFile(dir=places.data()).close()
    except OSError as error:
        return error.errno in (errno.EROFS, errno.EPERM, errno.EACCES)
    return False
