"""Spotting file systems on which SQLite's WAL is unsafe, because machines cannot share its memory."""

from __future__ import annotations

import os
import re

SHARED_TYPES = frozenset(
    "nfs nfs4 cifs smb3 smbfs afpfs webdav davfs afs ceph glusterfs lustre sshfs rclone "
    "9p virtiofs vboxsf vmhgfs vmhgfs-fuse prl_fs drvfs grpcfuse osxfs fakeowner".split()
)
CURE = "Move it to a local disk, and point MEM_HOME or MEM_DB there."
_LINUX_TABLE = "/proc/self/mounts"


def parse_mounts(table: str) -> dict[str, str]:
    """Each mount point's type, from Linux's table or from the output of macOS's `mount`."""
    mounts = {}
    for line in table.splitlines():
        if match := re.match(r".+? on (/.*) \((\w+)", line) or re.match(r"\S+ (\S+) (\S+)", line):
            mounts[match[1].replace("\\040", " ")] = match[2].removeprefix("fuse.")
    return mounts


def _mount_table(thorough: bool) -> str:
    if os.path.exists(_LINUX_TABLE):
        with open(_LINUX_TABLE, errors="replace") as file:
            return file.read()
    if thorough and os.path.exists("/sbin/mount"):
        import subprocess

        return subprocess.run(["/sbin/mount"], capture_output=True, text=True, check=False).stdout
    return ""


def shared_mount_warning(path: str, *, thorough: bool) -> str | None:
    """Why `path` is a bad place for the database, if it is. Only a `thorough` check starts a process."""
    table = _mount_table(thorough)
    if not any(kind in table for kind in SHARED_TYPES):
        return None
    mounts, folder = parse_mounts(table), os.path.realpath(path)
    while folder not in mounts and folder != "/":
        folder = os.path.dirname(folder)
    if mounts.get(folder) not in SHARED_TYPES:
        return None
    return f"{path} is on a shared mount ({mounts[folder]}), where use from two machines can damage it"
