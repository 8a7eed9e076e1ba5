"""The core's checks of a run's invocations, in Python. It says whether, not what, drifted.

Shared files are read once a call, and paths stay strings. A stored file must keep its exact
layout; `json.dumps(indent=2)` would check that in slow generators, so `_indented` does.
"""

import json
import os
import re
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson

_IDENTITY = (
    *("invocationId", "audience", "workerId", "dispatchKind", "taskKey", "runManifestPath"),
    *("assignmentRef", "dutyRoot", "instructionPath", "promptPath", "metadataPath", "resultPath"),
)
_HEADER = {
    "Invocation": "invocationId",
    "Audience": "audience",
    "Worker": "workerId",
    "Dispatch": "dispatchKind",
}
_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


@dataclass(frozen=True)
class Codec:
    loads: Callable[[bytes], Any]
    canonical: Callable[[object], bytes]
    laid_out: Callable[[Any], bytes]


def _indented(value: Any, pad: str = "\n") -> str:
    inner, quote = pad + "  ", json.encoder.encode_basestring
    if isinstance(value, dict):
        rows = [
            f'"{key}": {quote(item) if type(item) is str else _indented(item, inner)}'
            for key, item in value.items()
        ]
        return f"{{{inner}{(',' + inner).join(rows)}{pad}}}"
    if isinstance(value, list):
        return f"[{inner}{(',' + inner).join([_indented(item, inner) for item in value])}{pad}]"
    return "null"


_compact = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode
STANDARD = Codec(
    json.loads, lambda value: _compact(value).encode(), lambda v: f"{_indented(v)}\n".encode()
)
ORJSON = Codec(
    orjson.loads,
    lambda value: orjson.dumps(value, option=orjson.OPT_SORT_KEYS),
    lambda value: orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE),
)


def _digest(data: bytes) -> str:
    return "sha256:" + sha256(data).hexdigest()


def _framed(files: dict[str, bytes]) -> str:
    parts = (part for name in sorted(files) for part in (name.encode(), files[name]))
    return _digest(b"okstra-files-v1\0" + b"".join(len(p).to_bytes(8) + p for p in parts))


def _read(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        status = os.fstat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_size > 16 << 20:
            raise ValueError(path)
        return os.read(file, status.st_size + 1)
    finally:
        os.close(file)


class Verifier:
    def __init__(self, root: Path, codec: Codec) -> None:
        self.root, self.codec = f"{root}/", codec
        self.real = cache(self._real)
        self.manifest = cache(self._manifest)
        self.duty = cache(self._duty)

    def many(self, paths: Iterable[str]) -> list[bool]:
        return [self._is_intact(path) for path in paths]

    def _is_intact(self, path: str) -> bool:
        try:
            return self._check(path)
        except (OSError, ValueError, KeyError, TypeError):
            return False

    def _real(self, path: str) -> str:
        real = os.path.realpath(os.path.join(self.root, path))
        if not real.startswith(self.root):
            raise ValueError(path)
        return real.removeprefix(self.root)

    def _manifest(self, path: str) -> tuple[Any, dict[str, tuple[str, ...]]]:
        manifest = self.codec.loads(_read(self.root + self.real(path)))
        roots = manifest["authorizedPaths"].items()
        return manifest, {kind: tuple(f"{self.real(p)}/" for p in paths) for kind, paths in roots}

    def _duty(self, folder: str, audience: str) -> tuple[str, str, bytes]:
        folder = self.root + self.real(folder)
        files = {name: _read(f"{folder}/{name}") for name in os.listdir(folder)}
        own = {name: files[name] for name in ("common.md", f"{audience}.md")}
        return _framed(files), _framed(own), b"\n%b\n%b\n# Instructions\n\n" % (*own.values(),)

    def _check(self, path: str) -> bool:
        codec = self.codec
        folder, _, name = path.rpartition("/")
        place = f"{self.real(folder)}/{name}"
        stored = _read(self.root + place)
        meta = codec.loads(stored)
        digests, assignment = meta["digests"], meta["modelAssignment"]
        sources = meta["instruction"]["sourcePaths"]
        manifest, roots = self.manifest(meta["runManifestPath"])
        contract = manifest["agentContract"]
        catalog, duty, duty_text = self.duty(meta["dutyRoot"], meta["audience"])

        identity = {field: meta[field] for field in _IDENTITY}
        seal = _digest(codec.canonical(identity))
        reservation = codec.laid_out({"schemaVersion": "1.0", **identity, "identityDigest": seal})
        reserved = f"{self.real(contract['invocationReservationRoot'])}/{meta['invocationId']}.json"

        header = "".join([f"{label}: {meta[key]}\n" for label, key in _HEADER.items() if meta[key]])
        opening = header.encode() + duty_text
        prompt = _read(self.root + meta["promptPath"])
        instruction = {"body": prompt[len(opening) :].decode(), "sourcePaths": sources}
        return bool(
            codec.laid_out(meta) == stored
            and meta["schemaVersion"] == manifest["schemaVersion"] == "1.0"
            and meta["promptFormat"] == "okstra-prompt-v1"
            and _SLUG.fullmatch(meta["invocationId"])
            and place == meta["metadataPath"] == meta["promptPath"] + ".meta.json"
            and _read(self.root + reserved) == reservation
            and meta["taskKey"] == manifest["taskKey"]
            and meta["dutyRoot"] == self.real(contract["dutyRoot"])
            and meta["promptPath"].startswith(roots["promptRoots"])
            and meta["resultPath"].startswith(roots["resultRoots"])
            and all(source["path"].startswith(roots["instructionRoots"]) for source in sources)
            and assignment == manifest["invocationAssignments"][meta["assignmentRef"]]
            and _digest(codec.canonical(assignment)) == digests["assignmentDigest"]
            and catalog == digests["catalogDigest"] == contract["catalogDigest"]
            and duty == digests["dutyDigest"]
            and _digest(prompt) == digests["promptDigest"]
            and prompt.startswith(opening)
            and _digest(codec.canonical(instruction)) == digests["instructionDigest"]
        )
