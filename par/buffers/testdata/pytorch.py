"""Prints the seconds that PyTorch takes at best on the GPU: pytorch.py sort|cumsum N, on N random int32."""

import sys
import time

import torch

ROUNDS = 10

data = torch.randint(-(2**31), 2**31 - 1, (int(sys.argv[2]),), dtype=torch.int32, device="cuda")
out = torch.empty_like(data)


def seconds() -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    if sys.argv[1] == "sort":
        torch.sort(data)
    else:
        torch.cumsum(data, 0, dtype=torch.int32, out=out)
    torch.cuda.synchronize()
    return time.perf_counter() - start


print(min(seconds() for _ in range(ROUNDS)))
