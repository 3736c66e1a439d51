"""BERTopic on groups of texts, in its own environment: JSON on standard input, and on output."""

import json
import sys

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from umap import UMAP


def main() -> None:
    task = json.load(sys.stdin)
    encoder = SentenceTransformer(task["model"])
    answers = []
    for texts in task["groups"]:
        # BERTopic's own UMAP settings. A seed makes it repeatable, but limits it to one core.
        seeded = UMAP(15, 5, metric="cosine", min_dist=0.0, random_state=task.get("seed"))
        topics = BERTopic(embedding_model=encoder, umap_model=seeded, **task.get("settings", {}))
        vectors = encoder.encode(texts, batch_size=task.get("batch_size", 32))
        answers.append([int(label) for label in topics.fit_transform(texts, vectors)[0]])
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
