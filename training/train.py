"""Tune a preset's encoder and write its adapter: ``python -m training.train default``.

The adapter is a weighted sum of the changes of several runs.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from talkpoint_core.presets import PRESETS
from training.adapter import save_adapter
from training.batches import one_pass
from training.corpus import Corpus, split_corpus
from training.datasets import ROOT
from training.encoder import Encoder
from training.lexicon import fit_lexicon
from training.losses import losses
from training.recipe import RECIPES, SEED, Run

log = logging.getLogger(__name__)

Deltas = dict[str, Tensor]
_WARM_UP_STEPS = 20


def train(encoder: Encoder, corpus: Corpus, run: Run, earlier: Deltas) -> Deltas:
    """Fine-tune the encoder's layers, but not its embeddings, and return their change."""
    encoder.model.embeddings.requires_grad_(False)
    weights = dict(encoder.model.encoder.named_parameters(prefix="encoder"))
    if run.reconciles:
        for name, weight in weights.items():
            weight.detach().add_(earlier[name])
    base = {name: weight.detach().clone() for name, weight in weights.items()}
    topics = [
        topic
        for source in run.sources
        for topic in getattr(corpus, source)[:: run.written_stride if source == "written" else 1]
    ]
    for seed, part in enumerate(run.passes, SEED):
        batches = one_pass(topics, seed, both_sides=run.other_side_weight > 0)
        steps = round(part * len(batches))
        _descend([*weights.values()], losses(encoder, batches, run), steps, run.learning_rate)
    return {name: weight.detach() - base[name] for name, weight in weights.items()}


def _descend(weights: list[Tensor], losses: Iterator[Tensor], steps: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
    )
    for step, loss in enumerate(islice(losses, steps), 1):
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 50 == 0:
            log.info("step %d of %d: loss %.3f", step, steps, loss.item())


def main() -> None:
    options = _parse_options()
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    torch.set_num_threads(options.threads)
    folder = ROOT / "training" / "runs" / options.preset
    folder.mkdir(parents=True, exist_ok=True)
    recipe, (corpus, held_out) = RECIPES[options.preset], split_corpus()
    model = PRESETS[options.preset].base_model
    suffix = "-held-out" if options.held_out else ""
    if not options.held_out:
        corpus.argkp.extend(held_out.argkp)

    deltas: Deltas = defaultdict(lambda: torch.zeros(()))
    for name in options.only or recipe.runs:
        run, share = recipe.runs[name]
        path = folder / f"{name}{suffix * ('argkp' in run.sources)}.safetensors"
        if not (options.reuse and path.exists()):
            log.info("training %s", name)
            save_file(train(Encoder.from_hub(model), corpus, run, deltas), path)
        for weight, change in load_file(path).items():
            deltas[weight] = deltas[weight] + share * change
    if not options.only:
        if recipe.lexicon_share:
            texts = [s.text for t in corpus.written + corpus.perspectrum for s in t.statements]
            deltas |= fit_lexicon(Encoder.from_hub(model), texts, recipe.lexicon_share)
        save_adapter(deltas, recipe.rank, adapter := folder / f"adapter{suffix}.safetensors")
        log.info("wrote %s", adapter)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=RECIPES)
    parser.add_argument("--held-out", action="store_true", help="train on no held-out ArgKP topic")
    parser.add_argument("--only", nargs="+", help="do these runs, and write no adapter")
    parser.add_argument("--reuse", action="store_true", help="keep the runs that have finished")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    runs = RECIPES[options.preset].runs
    if any(name not in runs or runs[name][0].reconciles for name in options.only or ()):
        parser.error("--only takes runs that start from the base model")
    return options


if __name__ == "__main__":
    main()
