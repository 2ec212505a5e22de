"""Which file a model's name stands for. Nothing here touches the network or loads a model."""

from __future__ import annotations

import os
from typing import NamedTuple

from memlib.base.errors import ModelError
from memlib.base.hashing import blake2b
from memlib.base.ids import text_key
from memlib.base.model_choice import DEFAULT, is_endpoint, is_hub_name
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
_SAMPLE_BYTES = 1 << 16


class ModelFile(Record):
    name: str
    path: str  # for a hosted model, its endpoint as the setting spells it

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


def place_of(choice: str, cache: str) -> ModelFile:
    """Where the model is, or will be once it has been fetched or converted."""
    if is_endpoint(choice):
        from memlib.embed.endpoint import Endpoint

        return ModelFile(name=Endpoint.read(choice).name, path=choice)
    if choice in (DEFAULT, BGE.repository):
        bundled = os.path.join(os.environ.get("MEM_BUNDLED_MODELS", ""), BGE.file)  # a package may bring it
        is_bundled = os.path.isabs(bundled) and os.path.isfile(bundled)
        return ModelFile(
            name=BGE.file.removesuffix(".gguf"), path=bundled if is_bundled else os.path.join(cache, BGE.file)
        )
    if is_hub_name(choice):
        return ModelFile(name=choice, path=os.path.join(cache, choice.replace("/", "--") + ".gguf"))
    name = os.path.basename(choice).removesuffix(".gguf")
    if os.path.isdir(choice):
        return ModelFile(name=name, path=os.path.join(cache, f"{name}-{abs(text_key(choice)):x}.gguf"))
    return ModelFile(name=name, path=choice)


def find_cached(choice: str, cache: str) -> ModelFile | None:
    if is_endpoint(choice):
        return place_of(choice, cache)
    choices = (DEFAULT, FALLBACK) if choice == DEFAULT else (choice,)
    return next((model for each in choices if os.path.isfile((model := place_of(each, cache)).path)), None)


def missing(choice: str) -> ModelError:
    if choice == DEFAULT or is_hub_name(choice):
        return ModelError(
            f"the model `{choice}` has not been downloaded", "Run `mem prefetch`.", code="model_missing"
        )
    return ModelError(
        f"there is no model file {choice}", "Choose one with `mem model use`.", code="model_missing"
    )
