"""Reading a file for the index, or saying why it is skipped."""

from __future__ import annotations

import codecs
import json
import os
import re
import stat
from contextlib import suppress

MAX_FILE_BYTES = 1 << 20
_SAMPLE_BYTES = 8192
_MINIFIED_LINE_BYTES = 1000  # on average
_BUNDLED = (".js", ".mjs", ".cjs", ".css")
_BUNDLE_FOLDERS = frozenset({"dist", "vendor", "vendored", "third_party"})
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")  # where a paragraph may be one line
_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_BINARY_ENDINGS = frozenset(
    "png jpg jpeg gif webp avif ico icns bmp tiff psd mp3 mp4 m4a mov avi mkv webm wav ogg flac pdf zip gz tgz bz2 xz"
    " zst 7z tar jar war whl woff woff2 ttf otf eot so dylib dll exe o a lib class pyc pyo wasm mo sqlite sqlite3"
    " gguf onnx safetensors npy npz parquet docx xlsx pptx".split()
)
_BY_NAME = (
    r"(?s)(?P<secret>\.env([.-](?!(example|sample|template|dist)$).*)?|\.envrc|\.(netrc|npmrc|pypirc|pgpass|htpasswd)"
    r"|\.git-credentials|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)|kubeconfig"
    r"|\.?(credentials|secrets?|client_secret.*|service[-_]?account.*)\.(json|ya?ml|toml|ini|txt)|credentials"
    r"|.*\.(env|pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup))"
    r"|(?P<minified>.*[.-]min\.(m?js|css)|.*\.(m?js|css|ts)\.map)"
    r"|(?P<generated>.*\.lock|package-lock\.json|pnpm-lock\.yaml|go\.sum|.*\.svg)"
)


def skipped_by_name(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    if "." in name and name.rpartition(".")[2] in _BINARY_ENDINGS:
        return "binary"
    match = re.fullmatch(_BY_NAME, name)
    return match.lastgroup if match else None


def is_bundle(path: str) -> bool:
    """Built or vendored JavaScript, whose copies of names would make those of the source ambiguous."""
    return path.endswith(_BUNDLED) and not _BUNDLE_FOLDERS.isdisjoint(path.split("/"))


def read_source(root: str, path: str) -> bytes | str:
    """The file's bytes, or the reason for skipping it. Only the start of a skipped file is read."""
    full = os.path.join(root, path)
    try:
        status = os.lstat(full)
        if not stat.S_ISREG(status.st_mode):
            return "symlink" if stat.S_ISLNK(status.st_mode) else "unreadable"
        if status.st_size > MAX_FILE_BYTES:
            return "oversized"
        with open(os.open(full, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", _SAMPLE_BYTES) as file:
            start = file.read(_SAMPLE_BYTES)
            if b"\0" in start and not start.startswith(_WIDE):
                return "binary"
            if len(start) < _SAMPLE_BYTES:
                return start
            if _has_long_lines(start) and not path.lower().endswith(_PROSE):
                return "minified"
            data = start + file.read(status.st_size)
    except OSError:
        return "unreadable"
    # A bundle's start may be a licence in short lines.
    return "minified" if path.endswith(_BUNDLED) and _has_long_lines(data) else data


def _has_long_lines(data: bytes) -> bool:
    return data.count(b"\n") < len(data) // _MINIFIED_LINE_BYTES


def decoded(data: bytes, legacy: str = "cp1252") -> str:
    """Source as text. What is not Unicode is read in the coding that it declares, or else in `legacy`.

    Stored fingerprints were made from that reading, so no library that guesses can take its place.
    """
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding, "strict" if encoding == "utf-8" else "replace")
    except UnicodeDecodeError:
        if declared := re.search(rb"coding[:=]\s*([-\w.]+)", data[:200]):
            with suppress(LookupError, UnicodeError):
                return data.decode(declared[1].decode())
        return data.decode(legacy, "replace")


def as_utf8(data: bytes) -> bytes:
    """For a grammar. Stored fingerprints take cp1252's curly quotes and dashes as Latin-1 does."""
    return decoded(data, "latin-1").encode(errors="replace").replace(b"\r\n", b"\n")
