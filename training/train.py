"""Tune a preset's encoder and write its adapter: ``python -m training.train default``.

Two runs start from the base model, and the adapter is a weighted sum of their changes.
"""

import argparse
import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from training.adapter import save_adapter
from training.claims import claim_losses
from training.corpus import Corpus, split_corpus
from training.datasets import ROOT, Topic
from training.encoder import BASE_MODELS, Encoder
from training.key_points import key_point_batches, key_point_losses
from training.recipe import ADAPTERS, KEY_POINT_LEARNING_RATE, SEED, ClaimRecipe

log = logging.getLogger(__name__)

Deltas = dict[str, Tensor]
_WARM_UP_STEPS = 20


def tune(encoder: Encoder, losses: Iterator[Tensor], steps: int, learning_rate: float) -> Deltas:
    """Fine-tune the encoder's layers, but not its embeddings, and return their change."""
    encoder.model.embeddings.requires_grad_(False)
    weights = dict(encoder.model.encoder.named_parameters(prefix="encoder"))
    base = {name: weight.detach().clone() for name, weight in weights.items()}
    optimiser = torch.optim.AdamW(weights.values(), learning_rate, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
    )
    for step, loss in enumerate(islice(losses, steps), 1):
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 50 == 0:
            log.info("step %d of %d: loss %.3f", step, steps, loss.item())
    return {name: weight.detach() - base[name] for name, weight in weights.items()}


def run_claims(encoder: Encoder, corpus: Corpus, steps: int) -> Deltas:
    recipe = ClaimRecipe()
    losses = claim_losses(encoder, corpus, recipe, SEED)
    return tune(encoder, losses, steps, recipe.learning_rate)


def run_key_points(encoder: Encoder, topics: Sequence[Topic]) -> Deltas:
    batches = key_point_batches(topics, SEED)
    return tune(encoder, key_point_losses(encoder, batches), len(batches), KEY_POINT_LEARNING_RATE)


def main() -> None:
    options = _parse_options()
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    torch.set_num_threads(options.threads)
    torch.manual_seed(SEED)
    folder = ROOT / "training" / "runs" / options.preset
    folder.mkdir(parents=True, exist_ok=True)

    def run(name: str, train: Callable[[Encoder], Deltas]) -> Deltas:
        path = folder / f"{name}.safetensors"
        if not (options.reuse and path.exists()):
            log.info("training %s", name)
            save_file(train(Encoder.from_hub(BASE_MODELS[options.preset], bf16=options.bf16)), path)
        return load_file(path)

    recipe = ADAPTERS[options.preset]
    kept, held_out = split_corpus()
    topics = kept.argkp if options.held_out else kept.argkp + held_out.argkp
    suffix = "-held-out" if options.held_out else ""
    claims = run("claims", lambda encoder: run_claims(encoder, kept, recipe.claim_steps))
    key_points = run(f"key-points{suffix}", lambda encoder: run_key_points(encoder, topics))
    deltas = {
        name: recipe.key_point_share * key_points[name] + recipe.claim_share * claims[name]
        for name in claims
    }
    adapter = folder / f"adapter{suffix}.safetensors"
    save_adapter(deltas, recipe.rank, adapter)
    log.info("wrote %s", adapter)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=BASE_MODELS)
    parser.add_argument("--held-out", action="store_true", help="train on no held-out ArgKP topic")
    parser.add_argument("--reuse", action="store_true", help="keep the runs that have finished")
    parser.add_argument("--bf16", action="store_true", help="faster on CPUs that have it")
    parser.add_argument("--threads", type=int, default=1)
    return parser.parse_args()


if __name__ == "__main__":
    main()
