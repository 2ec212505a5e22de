"""Really full and really read-only folders. Permissions alone would not stop root."""

import sys

import pytest

needs_namespaces = pytest.mark.skipif(sys.platform != "linux", reason="mounts need Linux's user namespaces")
UNSHARE = ("unshare", "--map-root-user", "--mount")


def read_only(folder):
    """A prefix for a command that sees `folder` as read-only, as in an agent's sandbox."""
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
    return (*UNSHARE, "sh", "-c", script, folder)
