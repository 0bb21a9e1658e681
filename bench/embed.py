"""Sentence and token embeddings of real texts, which are made once and kept outside the project."""

from __future__ import annotations

import csv
import gzip
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from workloads import Array

MODEL = "Xenova/all-MiniLM-L6-v2"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kith" / "embeddings"
MAX_TOKENS, BATCH_TOKENS = 128, 4096
QUERY_STEPS = {"sentences": 20, "tokens": 100}  # Every so manyth text gives queries.


@dataclass(frozen=True)
class Embeddings:
    rows: Array
    queries: Array


def read_texts(data: Path) -> list[dict[str, str]]:
    with gzip.open(data / "texts" / "texts.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def embed(texts: list[str]) -> dict[str, Array]:
    """Batches hold texts of one length, so that nothing is padded."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    network = InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))
    codes = [each.ids for each in tokenizer.encode_batch(texts)]
    by_length = defaultdict(list)
    for place, each in enumerate(codes):
        by_length[len(each)].append(place)

    n_inner = np.array([len(each) - 2 for each in codes])
    starts, width = np.cumsum(n_inner) - n_inner, network.get_outputs()[0].shape[-1]
    sentences = np.empty((len(texts), width), np.float32)
    tokens = np.empty((n_inner.sum(), width), np.float32)
    for length, places in by_length.items():
        for first in range(0, len(places), step := BATCH_TOKENS // length):
            batch = places[first : first + step]
            ids = np.array([codes[place] for place in batch])
            inputs = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            states = network.run(None, {"input_ids": ids, **inputs})[0]
            sentences[batch] = unit(states.mean(axis=1))
            tokens[starts[batch, None] + np.arange(length - 2)] = unit(states[:, 1:-1])
    return {"sentences": sentences, "tokens": tokens, "token_counts": n_inner}


def load(name: str, data: Path) -> Embeddings:
    """`name` is sentences or tokens."""
    if not (CACHE / "token_counts.npy").exists():
        made = embed([row["text"] for row in read_texts(data)])
        CACHE.mkdir(parents=True, exist_ok=True)
        for each, values in made.items():
            np.save(CACHE / f"{each}.npy", values)
    counts = np.load(CACHE / "token_counts.npy")
    is_query = np.arange(len(counts)) % QUERY_STEPS[name] == 0
    is_query = np.repeat(is_query, counts) if name == "tokens" else is_query
    vectors = np.load(CACHE / f"{name}.npy", mmap_mode="r")
    return Embeddings(np.asarray(vectors[~is_query]), np.asarray(vectors[is_query]))
