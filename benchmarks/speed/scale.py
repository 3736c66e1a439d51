"""How time and memory grow: each job at one size and at ten times that. Memory is read on Linux."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.importing import repeated_export
from benchmarks.speed.load import Row, ads, peak_memory, sooner, timed
from benchmarks.speed.mapping import new_project
from tests.support.servers import Server, finish

from talkpoint_core.sentences import split_sentences
from talkpoint_embedder.passages import WHOLE_CHARACTERS


def rows(folder: Path) -> Iterator[Row]:
    for creatives in (10_000, 100_000):
        yield from _discovery(folder / f"creatives-{creatives}", creatives)
    for count in (100_000, 1_000_000):
        yield from _many_ads(folder / f"ads-{count}", count)


def _discovery(folder: Path, count: int) -> Iterator[Row]:
    """Each creative is a draw of four real sentences, so the model reads each sentence once."""
    sentences = [text[slice(*span)] for text in ads() for span in split_sentences(text)]
    draw = random.Random(0)
    with Server(folder) as server:
        client = server.client
        with (path := folder / "ads.csv").open("w", newline="", encoding="utf-8") as file:
            texts = (
                "\n".join(draw.sample(sentences, 4)).ljust(WHOLE_CHARACTERS + 1)
                for _ in range(count)
            )
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        client.put_project("p")
        finish(client, client.start_import("p", path))
        took = timed(lambda: finish(client, client.start_discovery("p")))
        yield _measured(f"Discovery, {count:,} creatives", took, server)
        yield _remap(server, count)


def _remap(server: Server, count: int) -> Row:
    client = server.client

    def change() -> None:
        client.add_arguments("p", [{"text": "Libraries deserve more funding."}])
        client.export("p", "arguments.csv", server.folder / "arguments.csv")

    sample = [
        {"id": "a", "text": f"{n} {text}".replace(". ", f" {n}. ")}
        for n, text in enumerate(ads()[:1000])
    ]
    remapping = timed(change)
    mapping = timed(lambda: client.map("p", sample)) * count / len(sample)
    return sooner(f"Remap {count:,} creatives", remapping, mapping, "as new, from 1,000 ads")


def _many_ads(folder: Path, count: int) -> Iterator[Row]:
    with Server(folder) as server:
        client, path = server.client, repeated_export(folder / "ads.csv", count)
        new_project(client, "p")
        took = timed(lambda: finish(client, client.start_import("p", path)))
        path.unlink()
        yield _measured(f"Import and map {count:,} ads", took, server)
        took = timed(lambda: client.export("p", "matches.parquet", folder / "matches.parquet"))
        yield _measured(f"Export {count:,} ads", took, server)


def _measured(case: str, seconds: float, server: Server) -> Row:
    return Row(case, f"{seconds:.0f} s", peak_memory(server), "")
