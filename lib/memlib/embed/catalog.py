"""Which file a model's name stands for. Nothing here touches the network or loads a model."""

from __future__ import annotations

import os
from typing import NamedTuple

from memlib.base.errors import ModelError
from memlib.base.hashing import blake2b
from memlib.base.ids import text_key
from memlib.base.model_choice import DEFAULT, is_endpoint, is_hub_name
from memlib.base.paths import Paths
from memlib.base.record import Record


class Pinned(NamedTuple):
    repository: str
    file: str
    revision: str
    size: int
    sha256: str


BGE = Pinned(
    "CompendiumLabs/bge-small-en-v1.5-gguf",
    "bge-small-en-v1.5-q8_0.gguf",
    "d32f8c040ea3b516330eeb75b72bcc2d3a780ab7",
    36_806_944,
    "ec38e8da142596baa913124ae50550de284b6916bf59577ef2f0cb9660c2f514",
)
FALLBACK = "sentence-transformers/all-MiniLM-L6-v2"
SECOND_SEGMENT_KEY = "mem.second_segment_offset"  # in the metadata of a converted reranker
_SAMPLE_BYTES = 1 << 16


class ModelFile(Record):
    name: str
    path: str  # for a hosted model, its endpoint as the setting spells it
    is_pinned: bool = False  # it is the default's download, and not another publisher's file of that name

    @property
    def is_hosted(self) -> bool:
        return is_endpoint(self.path)

    def fingerprint(self) -> str:
        """Tells models apart by content. It samples the file, as hashing all of it would slow each query."""
        if self.is_hosted:
            from memlib.embed.endpoint import Endpoint

            keyless = Endpoint.read(self.path)._replace(key_variable="")
            return blake2b(keyless.choice.encode(), digest_size=8).hexdigest()
        with open(self.path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            digest = blake2b(str(size).encode(), digest_size=8)
            for offset in (0, size // 2, max(size - _SAMPLE_BYTES, 0)):
                digest.update(os.pread(file.fileno(), _SAMPLE_BYTES, offset))
        return digest.hexdigest()


def name_of(choice: str) -> str:
    if is_endpoint(choice):
        from memlib.embed.endpoint import Endpoint

        return Endpoint.read(choice).name
    if choice in (DEFAULT, BGE.repository):
        return BGE.file.removesuffix(".gguf")
    return choice if is_hub_name(choice) else os.path.basename(choice).removesuffix(".gguf")


def place_of(choice: str, paths: Paths) -> ModelFile:
    """Where the model is, or will be once it has been fetched or converted."""
    name = name_of(choice)
    if is_endpoint(choice):
        path = choice
    elif choice in (DEFAULT, BGE.repository):
        path = os.path.join(paths.bundled_models, BGE.file)
        if not (os.path.isabs(path) and os.path.isfile(path)):
            path = os.path.join(paths.models, BGE.file)
    elif is_hub_name(choice):
        path = os.path.join(paths.models, choice.replace("/", "--") + ".gguf")
    elif os.path.isdir(choice):
        path = os.path.join(paths.models, f"{name}-{abs(text_key(choice)):x}.gguf")
    else:
        path = choice
    return ModelFile(name=name, path=path, is_pinned=choice in (DEFAULT, BGE.repository))


def find_cached(choice: str, paths: Paths) -> ModelFile | None:
    if is_endpoint(choice):
        return place_of(choice, paths)
    choices = (DEFAULT, FALLBACK) if choice == DEFAULT else (choice,)
    return next((model for each in choices if os.path.isfile((model := place_of(each, paths)).path)), None)


def missing(choice: str) -> ModelError:
    if choice == DEFAULT or is_hub_name(choice):
        return ModelError(
            f"the model `{choice}` has not been downloaded", "Run `mem prefetch`.", code="model_missing"
        )
    return ModelError(
        f"there is no model file {choice}", "Choose one with `mem model use`.", code="model_missing"
    )
