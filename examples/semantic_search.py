"""Finds the texts that mean most like a question. Needs what load_embedder imports."""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np
from kithnn import Index
from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 64

Embedder = Callable[[list[str]], NDArray[np.floating]]


def load_embedder() -> Embedder:
    """Returns a function that gives each text the sum of its tokens' vectors."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_padding()
    network = InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))

    def embed(texts: list[str]) -> NDArray[np.floating]:
        codes = tokenizer.encode_batch(texts)
        ids = np.array([each.ids for each in codes])
        mask = np.array([each.attention_mask for each in codes])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        return np.einsum("ijk,ij->ik", network.run(None, inputs)[0], mask)

    return embed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a CSV file with a column named text")
    parser.add_argument("question")
    parser.add_argument("--where", metavar="COLUMN=VALUE", help="search only these rows")
    arguments = parser.parse_args()
    with arguments.table.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    column, _, value = (arguments.where or "text").partition("=")
    for name in ("text", column):
        if not rows or name not in rows[0]:
            parser.error(f"{arguments.table} has no rows with a column {name!r}")

    embed, saved = load_embedder(), arguments.table.with_suffix(".kith")
    question = embed([arguments.question])[0]
    if saved.exists() and saved.stat().st_mtime >= arguments.table.stat().st_mtime:
        index = Index.open(saved)
    else:
        index = Index(len(question), metric="cosine", dtype="float16")
        for first in range(0, len(rows), BATCH):  # ids count from 0, as the rows do
            index.add(embed([row["text"] for row in rows[first : first + BATCH]]))
        index.save(saved)

    allow = [i for i, row in enumerate(rows) if row[column] == value] if arguments.where else None
    for distance, row in zip(*index.search(question, 5, allow=allow), strict=True):
        print(f"{1 - distance:.3f}  {rows[row]['text']}")


if __name__ == "__main__":
    main()
