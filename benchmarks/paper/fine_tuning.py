"""Fine-tunes a Hugging Face encoder as a stance classifier, as the paper does."""

import random
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from talkpoint_core.contracts.studies import Inputs, Score
from talkpoint_insights.stance import score

BATCH = 8
WEIGHT_DECAY = 0.01


class Example(NamedTuple):
    text: str
    argument: str
    label: str


def fine_tune(
    options: Namespace, inputs: Inputs, labels: list[str], split: Mapping[str, list[Example]]
) -> Score:
    """The test score of the epoch with the lowest validation loss."""
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    precision = torch.autocast(device, torch.bfloat16, enabled=_has_bf16(device))
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForSequenceClassification.from_pretrained(
        options.model, num_labels=len(labels)
    )
    if options.frozen_layers:
        model.base_model.embeddings.requires_grad_(False)
        model.base_model.encoder.layer[: options.frozen_layers].requires_grad_(False)
    model.to(device)

    def outputs(examples: list[Example]) -> Iterator[Any]:
        for start in range(0, len(examples), BATCH):
            texts, arguments, truth = map(list, zip(*examples[start : start + BATCH], strict=True))
            read = {"text": [texts], "argument": [arguments], "both": [texts, arguments]}[inputs]
            batch = tokenizer(
                *read, truncation=True, max_length=options.tokens, padding=True, return_tensors="pt"
            )
            batch["labels"] = torch.tensor([labels.index(label) for label in truth])
            with precision:
                output = model(**batch.to(device))
            yield output

    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(
        trained, options.learning_rate, weight_decay=WEIGHT_DECAY, fused=True
    )
    steps = options.epochs * -(-len(split["train"]) // BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    epochs = []
    for epoch in range(options.epochs):
        model.train()
        for output in outputs(random.Random(epoch).sample(split["train"], len(split["train"]))):
            output.loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        model.eval()
        with torch.no_grad():
            validation = split["validation"] if options.epochs > 1 else []
            loss = sum(float(output.loss) for output in outputs(validation))
            best = torch.cat([output.logits.argmax(1) for output in outputs(split["test"])])
        epochs.append((loss, [labels[place] for place in best]))
    return score(inputs, labels, [example.label for example in split["test"]], min(epochs)[1])


def _has_bf16(device: str) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    flags = Path("/proc/cpuinfo")
    return flags.exists() and "bf16" in flags.read_text()
