"""The embedder's settings."""

from pydantic import Field, NonNegativeInt, PositiveInt

from talkpoint_core.presets import PresetName
from talkpoint_core.settings import Settings
from talkpoint_embedder.kernels import Precision


class EmbedderSettings(Settings):
    embedder_device: str | None = Field(
        None, description="`cpu`, `cuda` or `cuda:N`. By default a GPU if there is one."
    )
    embedder_precision: Precision = Field(
        "auto", description="The arithmetic. `auto` uses bfloat16 or int8 where the CPU gains."
    )
    embedder_preload: PresetName = Field(
        "default", description="The preset whose encoder must be loaded for `/readyz`."
    )
    embedder_queue_characters: PositiveInt = Field(
        2_000_000, description="How much text may wait before the embedder answers 429."
    )
    embedder_cache_mb: NonNegativeInt = Field(
        256, description="Memory for the vectors of recent texts."
    )
