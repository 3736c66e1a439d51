"""How time and memory grow: each job at one size and at ten times that. Memory is read on Linux."""

import csv
import random
from collections.abc import Iterator
from functools import partial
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
        yield from _remaps(server, count)


def _remaps(server: Server, count: int) -> Iterator[Row]:
    client = server.client

    def change(edits: list[dict[str, str]]) -> None:
        client.edit("p", edits, client.project("p").catalogue_version)
        client.export("p", "arguments.csv", server.folder / "arguments.csv")

    sample = [
        {"id": "a", "text": f"{n} {text}".replace(". ", f" {n}. ")}
        for n, text in enumerate(ads()[:1000])
    ]
    mapping = timed(lambda: client.map("p", sample)) * count / len(sample)
    largest_first = sorted(client.arguments("p").arguments, key=lambda one: -one.ads)
    rewordings = [
        {"op": "reword", "argument_id": one.id, "text": f"In short: {one.text}"}
        for one in largest_first
    ]
    for case, edits in [
        ("an argument is added", [{"op": "add", "text": "Libraries deserve more funding."}]),
        ("the largest is reworded", rewordings[:1]),
        ("all the others are reworded", rewordings[1:]),
    ]:
        took = timed(partial(change, edits))
        yield sooner(f"Remap {count:,} creatives: {case}", took, mapping, "as new, from 1,000 ads")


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
