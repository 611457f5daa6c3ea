"""The mode in which networks predict."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.backends import cpu, mkldnn
from torch.overrides import TorchFunctionMode


class _OneDnnLinear(TorchFunctionMode):
    """torch gives float32 products to MKL, which leaves AVX-512 unused on AMD's processors."""

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        if function is torch.nn.functional.linear and len(args) == 3:
            x, weight, bias = args
            if x.is_cpu and x.dtype == weight.dtype == torch.float32 and weight.is_contiguous():
                return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
        return function(*args, **(kwargs or {}))


def has_wide_onednn() -> bool:
    return bool(mkldnn.is_available()) and cpu.get_cpu_capability() == "AVX512"


@contextmanager
def predicting() -> Iterator[None]:
    """`torch.inference_mode`, with the quickest float32 products."""
    with torch.inference_mode(), _OneDnnLinear() if has_wide_onednn() else nullcontext():
        yield
