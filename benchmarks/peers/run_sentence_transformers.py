"""Times sentence-transformers in a process of its own: a task on standard input, seconds out."""

import json
import sys
import time

import torch
from sentence_transformers import SentenceTransformer


def main() -> None:
    task = json.load(sys.stdin)
    seconds = []
    for dtype, batch_size in task["settings"]:
        model = SentenceTransformer(task["model"], model_kwargs={"dtype": getattr(torch, dtype)})
        model.encode(task["warm_up"], batch_size=batch_size)
        began = time.perf_counter()
        model.encode(task["texts"], batch_size=batch_size)
        seconds.append(time.perf_counter() - began)
    json.dump(seconds, sys.stdout)


if __name__ == "__main__":
    main()
