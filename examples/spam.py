"""Filters spam by the cosine between TF-IDF vectors, which stay sparse throughout."""

import argparse
import sys
from pathlib import Path

from kithnn import KNeighborsClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

LABELS = ["ham", "spam"]


def read_messages(path: Path) -> tuple[list[str], list[str]]:
    """Returns the texts and their labels. Quotes are part of a text, so this is not CSV."""
    texts, labels = [], []
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            label, _, text = line.partition("\t")
            if label in LABELS:
                texts.append(text)
                labels.append(label)
            elif line.strip():
                sys.exit(f"{path}, line {number}: expected 'ham' or 'spam', then a tab")
    return texts, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path, help="lines of 'ham' or 'spam', a tab and a text")
    texts, labels = read_messages(parser.parse_args().messages)
    old_texts, new_texts, old_labels, new_labels = train_test_split(texts, labels, shuffle=False)

    spam_filter = make_pipeline(
        TfidfVectorizer(), KNeighborsClassifier(n_neighbors=5, metric="cosine", weights="distance")
    )
    predicted = spam_filter.fit(old_texts, old_labels).predict(new_texts)

    (passed, blocked), (missed, caught) = confusion_matrix(new_labels, predicted, labels=LABELS)
    print(f"caught {caught} of {caught + missed} spam messages")
    print(f"blocked {blocked} of {blocked + passed} good messages")


if __name__ == "__main__":
    main()
