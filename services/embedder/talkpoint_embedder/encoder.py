"""One preset's encoder: texts to tokens, and tokens to vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from tokenizers import Tokenizer

from talkpoint_core.vectors import Matrix, unit
from talkpoint_embedder.checkpoint import Checkpoint
from talkpoint_embedder.kernels import Hardware
from talkpoint_embedder.lexicon import Lexicon
from talkpoint_embedder.transformer import Transformer

# Tokens in one forward pass. On a CPU, the states of more no longer fit its cache.
CPU_BATCH_TOKENS = 512
GPU_BATCH_TOKENS = 16_384
# Every encoder reads these first, so that int8 layers come out the same in every process.
_FIRST_TEXTS = [
    "Vote YES!",
    "Our schools need help. The plan would raise taxes, and it costs families $300 a year.",
    "Did you know? Clean energy creates good jobs, but Congress is about to cut it: example.org",
]


class Tokens(NamedTuple):
    ids: list[int]
    characters: int  # how much of the text they cover


class Encoded(NamedTuple):
    vector: Matrix
    tokens: int
    characters: int


@dataclass(frozen=True)
class Encoder:
    fingerprint: str
    tokenizer: Tokenizer
    transformer: Transformer
    lexicon: Lexicon | None
    max_tokens: int
    batch_tokens: int

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, hardware: Hardware) -> Self:
        checkpoint.tokenizer.no_padding()
        checkpoint.tokenizer.enable_truncation(checkpoint.max_tokens)
        transformer = Transformer(checkpoint.config, checkpoint.weights, hardware)
        transformer([one.ids for one in checkpoint.tokenizer.encode_batch(_FIRST_TEXTS)], lambda: 0)
        return cls(
            checkpoint.fingerprint,
            checkpoint.tokenizer,
            transformer,
            checkpoint.lexicon,
            checkpoint.max_tokens,
            CPU_BATCH_TOKENS if hardware.device.type == "cpu" else GPU_BATCH_TOKENS,
        )

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        """Keep as much of each text's beginning as the model reads."""
        return [
            Tokens(one.ids, len(text) if len(one) < self.max_tokens else one.offsets[-2][1])
            for text, one in zip(texts, self.tokenizer.encode_batch(list(texts)), strict=True)
        ]

    def encode(self, batch: Sequence[Tokens], pause: Callable[[], object]) -> list[Encoded]:
        """Mean-pool one forward pass. `pause` is called between its steps."""
        sequences = [text.ids for text in batch]
        vectors = unit(self.transformer(sequences, pause))
        if self.lexicon:
            vectors = self.lexicon.blend(vectors, sequences)
        return [
            Encoded(vector.copy(), len(text.ids), text.characters)
            for text, vector in zip(batch, vectors, strict=True)
        ]
