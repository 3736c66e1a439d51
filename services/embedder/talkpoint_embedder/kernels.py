"""The device, the precision and the matrix product that suit this machine."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import torch
from torch import Tensor
from torch.nn import functional

from talkpoint_embedder.int8 import Int8Linear

Precision = Literal["auto", "float32"]

MAX_BULK_WORKERS = 8  # more would wait for Python's lock
_CORES = torch.get_num_threads()


def give_way_to_requests() -> None:
    """Let any other thread have the core before this one. Only Linux ranks a process's threads."""
    if sys.platform == "linux":
        os.nice(10)


def use_threads(count: int) -> None:
    """Set how many cores this thread's operations use. OpenMP keeps a count for each thread."""
    torch.get_num_threads()  # a thread's first call overwrites its count with the latest one set
    torch.set_num_threads(count)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    int8: bool = False  # in the dense layers

    @classmethod
    def detect(cls, device: str | None = None, precision: Precision = "auto") -> Self:
        """Prefer CUDA. On a CPU, bfloat16 where it is native, and int8 on any other with AVX2."""
        chosen = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        plain = cls(chosen, torch.float32)
        if precision == "float32" or not plain.has_onednn:
            return plain
        allowed = torch.backends.cpu.get_cpu_capability()  # ATEN_CPU_CAPABILITY can lower it
        if allowed == "AVX512" and torch.cpu.get_capabilities().get("avx512_bf16"):
            return cls(chosen, torch.bfloat16)
        return cls(chosen, torch.float32, int8=True)

    @property
    def has_onednn(self) -> bool:
        return self.device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))

    @property
    def cores(self) -> int:
        """The physical cores, or OMP_NUM_THREADS. One is enough to feed a GPU."""
        return _CORES if self.device.type == "cpu" else 1

    @property
    def bulk_workers(self) -> int:
        return min(self.cores, MAX_BULK_WORKERS)

    def place(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, self.dtype)

    def linear(
        self, weight: Tensor, bias: Tensor, *, gelu: bool = False
    ) -> Callable[[Tensor], Tensor]:
        if self.int8:
            return Int8Linear(weight, bias, gelu=gelu)
        return Linear(weight, bias, self, gelu=gelu)


class Linear:
    """A dense layer. On x86 its weights are laid out once for oneDNN, which also fuses the GELU."""

    def __init__(self, weight: Tensor, bias: Tensor, hardware: Hardware, *, gelu: bool) -> None:
        self._weight, self._bias = hardware.place(weight), hardware.place(bias)
        self._gelu = gelu
        if hardware.has_onednn:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, 256)

    def __call__(self, states: Tensor) -> Tensor:
        if self._weight.is_mkldnn:
            activation: tuple[str, list[float], str] = (
                ("gelu", [], "none") if self._gelu else ("none", [], "")
            )
            fused: Tensor = torch.ops.mkldnn._linear_pointwise(
                states, self._weight, self._bias, *activation
            )
            return fused
        product = functional.linear(states, self._weight, self._bias)
        return functional.gelu(product) if self._gelu else product
