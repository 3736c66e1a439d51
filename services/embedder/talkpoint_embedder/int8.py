"""A dense layer in 8-bit integers, which an x86 CPU multiplies at least twice as fast as floats."""

import torch
from torch import Tensor
from torch.nn import functional

# A few input columns are far larger than the rest, and would leave those no resolution. They stay
# in float32. With none, some of mpnet's vectors fall to a cosine of 0.98; with these, to 0.997.
EXACT_COLUMNS = 16
_TOP, _ZERO = 127, 128


class Int8Linear:
    """Each row has a scale of its own, so that no text's vector depends on its batch.

    The first call must be on typical states: it chooses the exact columns.
    """

    def __init__(self, weight: Tensor, bias: Tensor, *, gelu: bool) -> None:
        self._weight, self._bias, self._gelu = weight, bias, gelu

    def __call__(self, states: Tensor) -> Tensor:
        if not self._weight.is_mkldnn:
            self._quantise(states)
        work = states.abs().index_fill_(1, self._exact, 0)
        steps = work.amax(dim=1, keepdim=True).div_(_TOP).clamp_(min=1e-12)
        # The exact columns overflow here, and meet weights of zero.
        rounded = torch.mul(states, steps.reciprocal(), out=work).add_(_ZERO + 0.5).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, 0),
            *(self._weight, self._weight_steps, self._weight_zeros),
            *(self._offsets, 1.0, 0, torch.float32, "none", [], ""),
        )
        torch.addcmul(self._bias, product, steps, out=product)
        product.addmm_(states.index_select(1, self._exact), self._exact_weight)
        return functional.gelu(product) if self._gelu else product

    def _quantise(self, states: Tensor) -> None:
        self._exact = (states.norm(dim=0) * self._weight.norm(dim=0)).topk(EXACT_COLUMNS).indices
        self._exact_weight = self._weight[:, self._exact].T.contiguous()
        rest = self._weight.index_fill(1, self._exact, 0)
        # Without VNNI, two neighbours' products are added in 16 bits, which must not saturate.
        pairs = rest[:, 0::2] + rest[:, 1::2]
        self._weight_steps = torch.cat([rest, pairs], dim=1).abs().amax(dim=1) / _TOP
        self._weight_zeros = torch.zeros(len(rest), dtype=torch.long)
        rounded = (rest / self._weight_steps[:, None]).round().to(torch.int8)
        # Told of a zero point, oneDNN would sum the weights anew at every call.
        self._offsets = -_ZERO * rounded.sum(dim=1) * self._weight_steps
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, None)
