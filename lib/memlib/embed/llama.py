"""One GGUF encoder, run by llama.cpp."""

from __future__ import annotations

import ctypes
import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from memlib.base.errors import ModelError
from memlib.embed.bindings import library, recent_errors

BATCH_TOKENS = 512  # larger batches are slower per token
BATCH_SEQUENCES = 32
THREADS = 1  # on busy cores, two threads wait on each other and can be far slower than one
_FLOAT_BYTES = 4
_NO_DEVICES = ctypes.c_void_p()  # a list that ends at once


class Encoder:
    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._llama = llama = library()
        recent_errors.clear()
        model_options = llama.llama_model_default_params()
        # Starting a GPU costs more than a small model's whole run, and any device that is listed is started.
        model_options.n_gpu_layers = 0
        model_options.devices = ctypes.addressof(_NO_DEVICES)
        self._model = llama.llama_model_load_from_file(os.fsencode(path), model_options)
        if not self._model:
            raise self._failure("cannot be loaded")
        held = ExitStack()
        held.callback(llama.llama_model_free, self._model)
        # Not at exit, when a thread may still be running it. Only a GPU's buffers would need that.
        weakref.finalize(self, held.close).atexit = False
        self._vocabulary = llama.llama_model_get_vocab(self._model)
        self.dimensions: int = llama.llama_model_n_embd(self._model)
        self.max_tokens: int = min(llama.llama_model_n_ctx_train(self._model), BATCH_TOKENS)

        options = llama.llama_context_default_params()
        options.n_ctx = options.n_batch = options.n_ubatch = BATCH_TOKENS
        options.n_seq_max = BATCH_SEQUENCES
        options.n_threads = options.n_threads_batch = THREADS
        options.embeddings = options.kv_unified = True
        options.op_offload = False
        options.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_ENABLED
        self._context = llama.llama_init_from_model(self._model, options)
        if not self._context:
            raise self._failure("cannot be started")
        held.callback(llama.llama_free, self._context)
        if llama.llama_pooling_type(self._context) == llama.LLAMA_POOLING_TYPE_NONE:
            raise ModelError(f"{path} is not an embedding model", "Choose another with `mem model use`.")
        self.is_reranker: bool = llama.llama_pooling_type(self._context) == llama.LLAMA_POOLING_TYPE_RANK
        self._batch = llama.llama_batch_init(BATCH_TOKENS, 0, 1)
        held.callback(llama.llama_batch_free, self._batch)

    def _failure(self, what: str) -> ModelError:
        cause = (
            recent_errors[0].rpartition("error loading model: ")[2] if recent_errors else "no reason given"
        )
        return ModelError(
            f"the model {self.path} {what} ({cause})",
            "If it is truncated or damaged, run `mem prefetch`, or choose another with `mem model use`.",
            code="model_damaged",
        )

    def metadata(self, key: str) -> str:
        buffer = ctypes.create_string_buffer(512)
        self._llama.llama_model_meta_val_str(self._model, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def tokenize(self, text: str, *, marked: bool = False) -> list[int]:
        """The text's tokens; if `marked`, with the model's start and end marks."""
        data = text.encode(errors="replace")
        buffer = (self._llama.llama_token * (len(data) + 8))()
        count = self._llama.llama_tokenize(
            self._vocabulary, data, len(data), buffer, len(buffer), marked, False
        )
        tokens: list[int] = buffer[: max(count, 0)]
        return tokens

    def encode(self, sequences: Sequence[Sequence[int]], width: int | None = None) -> bytes:
        """A pooled float32 vector for each sequence, end to end."""
        size = (width or self.dimensions) * _FLOAT_BYTES
        vectors = []
        for batch in _batches(sequences):
            with self._lock:  # for one batch, so that a prompt can come between two
                vectors += self._run(batch, size)
        return b"".join(vectors)

    def _run(self, sequences: list[Sequence[int]], size: int) -> list[bytes]:
        llama, batch, row = self._llama, self._batch, 0
        tokens, positions, counts, owners, outputs = (
            batch.token,
            batch.pos,
            batch.n_seq_id,
            batch.seq_id,
            batch.logits,
        )
        for number, sequence in enumerate(sequences):
            for position, token in enumerate(sequence):
                tokens[row], positions[row], counts[row], outputs[row] = token, position, 1, 1
                owners[row][0] = number
                row += 1
        batch.n_tokens = row
        if memory := llama.llama_get_memory(self._context):  # only decoder-style embedders have one
            llama.llama_memory_clear(memory, True)
        if llama.llama_decode(self._context, batch):
            raise self._failure("failed to run")
        return [
            ctypes.string_at(llama.llama_get_embeddings_seq(self._context, number), size)
            for number in range(len(sequences))
        ]


def _batches(sequences: Sequence[Sequence[int]]) -> Iterator[list[Sequence[int]]]:
    batch: list[Sequence[int]] = []
    tokens = 0
    for sequence in sequences:
        if len(sequence) > BATCH_TOKENS:
            raise ValueError(f"a sequence of {len(sequence)} tokens does not fit a batch")
        if tokens + len(sequence) > BATCH_TOKENS or len(batch) == BATCH_SEQUENCES:
            yield batch
            batch, tokens = [], 0
        batch.append(sequence)
        tokens += len(sequence)
    if batch:
        yield batch
