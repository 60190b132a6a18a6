"""Prints the seconds that NumPy takes at best, for the benchmarks.

    peers.py sort DTYPE N    sorts N random elements
    peers.py matmul DTYPE N  multiplies two squares of N by N, with NumPy's OpenBLAS
"""

import sys
import time

import numpy as np

ROUNDS = 5


def sort(dtype: np.dtype, n: int) -> float:
    random = np.random.default_rng(1)
    if dtype.kind == "f":
        data = random.standard_normal(n, dtype)
    else:
        data = random.integers(0, np.iinfo(dtype).max, n, dtype, endpoint=True)
    start = time.perf_counter()
    data.sort()
    return time.perf_counter() - start


def matmul(dtype: np.dtype, n: int) -> float:
    a, b, c = np.ones((3, n, n), dtype)
    start = time.perf_counter()
    np.matmul(a, b, out=c)
    return time.perf_counter() - start


work = {"sort": sort, "matmul": matmul}[sys.argv[1]]
print(min(work(np.dtype(sys.argv[2]), int(sys.argv[3])) for _ in range(ROUNDS)))
