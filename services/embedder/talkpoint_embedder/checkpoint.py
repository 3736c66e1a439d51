"""A preset's model files: the hub's base model, with the preset's adapter merged in."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from talkpoint_core.errors import Unavailable
from talkpoint_core.presets import Preset
from talkpoint_embedder.adapter import merge_adapter
from talkpoint_embedder.lexicon import Lexicon

ADAPTERS = Path(__file__).parent / "adapters"


@dataclass(frozen=True)
class Checkpoint:
    config: dict[str, Any]
    weights: dict[str, Tensor]
    lexicon: Lexicon | None
    tokenizer: Tokenizer
    max_tokens: int
    fingerprint: str

    @classmethod
    def from_preset(cls, preset: Preset) -> Self:
        def fetch(name: str) -> Path:
            return _fetch(preset.base_model, name)

        files = [fetch("model.safetensors")]
        weights, lexicon = load_file(files[0]), None
        if preset.tuned:
            files.append(ADAPTERS / f"{preset.name}.safetensors")
            lexicon = merge_adapter(weights, files[-1])
        return cls(
            config=json.loads(fetch("config.json").read_bytes()),
            weights=weights,
            lexicon=lexicon,
            tokenizer=Tokenizer.from_file(str(fetch("tokenizer.json"))),
            max_tokens=json.loads(fetch("sentence_bert_config.json").read_bytes())[
                "max_seq_length"
            ],
            fingerprint=hashlib.sha256(b"".join(map(_digest, files))).hexdigest()[:16],
        )


def _fetch(model: str, name: str) -> Path:
    """The hub is asked only for a file that is not on disk yet."""
    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(model, name))
    except (OSError, HfHubHTTPError) as error:
        raise Unavailable(
            f"Could not download {model} from huggingface.co ({type(error).__name__}). "
            "Check the network, or point HF_HOME at a folder that has the model."
        ) from error


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
