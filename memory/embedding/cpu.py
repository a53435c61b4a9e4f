"""How CTranslate2 should use this machine. A variable that the operator set is left alone."""

import os
from pathlib import Path

THREADS_PER_BATCH = 1
"""A short text's products are too small to share: threads would spend longer meeting than working,
far longer when the database wants a core. Cores are used by running batches side by side."""

_MOST_WORKERS = 4
_BUFFER_CACHE_MB = 16


def workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def tune() -> None:
    """Must run before CTranslate2 loads its first model."""
    # Otherwise each layer's buffers go back to the kernel, and are faulted in again.
    os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", str(_BUFFER_CACHE_MB))
    # CTranslate2 never picks AVX-512 by itself. VBMI2 marks the processors (Ice Lake, Zen 4 and
    # later) that run it without slowing their clock much.
    if {"avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw", "avx512_vbmi2"} <= _flags():
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


def _flags() -> set[str]:
    try:
        with Path("/proc/cpuinfo").open() as lines:
            return next((set(line.split()) for line in lines if line.startswith("flags")), set())
    except OSError:
        return set()
