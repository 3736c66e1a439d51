"""A small tuned delta, merged into a base model's weights at load.

An adapter is a safetensors file. For a weight named ``w`` it holds either ``w.up``, ``w.scales``
and ``w.down``, whose product is added to the weight, or ``w`` itself, which is added as it is.
Entries named ``lexicon.*`` are the fields of a `Lexicon`.
"""

from collections.abc import Mapping
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor

from talkpoint_embedder.lexicon import Lexicon


def merge_adapter(weights: Mapping[str, Tensor], adapter: Path) -> Lexicon | None:
    """Add the adapter to the weights, in place. Return its lexicon, if it has one."""
    delta = {name: tensor.float() for name, tensor in load_file(adapter).items()}
    lexicon = {}
    for name, tensor in delta.items():
        if name.startswith("lexicon."):
            lexicon[name.removeprefix("lexicon.")] = tensor.numpy()
        elif name.endswith(".up"):
            target = name.removesuffix(".up")
            weights[target].add_(tensor * delta[f"{target}.scales"] @ delta[f"{target}.down"])
        elif not name.endswith((".scales", ".down")):
            weights[name].add_(tensor)
    if not lexicon:
        return None
    return Lexicon(weights["embeddings.word_embeddings.weight"].numpy(), **lexicon)
