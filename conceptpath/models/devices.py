"""Where models run, and at what precision."""

import os
from concurrent.futures import ThreadPoolExecutor

import torch

from conceptpath.base.errors import DeviceUnavailable

# oneDNN keeps a kernel for every tensor shape, which with bfloat16 grows to many gigabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")
# Read at start-up, before any thread sets its own count.
CORES = torch.get_num_threads()
WORKERS = min(CORES, 8)


def use_cores(count: int) -> None:
    """For this thread. A new one would otherwise take the count that any thread set last."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def side_by_side() -> ThreadPoolExecutor:
    """Threads that share out the cores, for 8-bit layers, each of which uses one."""
    return ThreadPoolExecutor(WORKERS, initializer=use_cores, initargs=(CORES // WORKERS,))


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = name.partition(":")
    if name == "cpu":
        return torch.device("cpu")
    if kind != "cuda" or not (number or "0").isdecimal():
        raise DeviceUnavailable(f"{name!r} is not a device. Use auto, cpu, cuda or cuda:N.")
    if int(number or 0) >= torch.cuda.device_count():
        raise DeviceUnavailable(
            f"The device {name} was asked for, but PyTorch sees {torch.cuda.device_count()} CUDA GPUs. "
            "Use --device cpu."
        )
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
