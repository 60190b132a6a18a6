"""Holds dpnp, on the one OpenCL driver that the loader finds, to NumPy.

    dpnp_agrees.py [--time] [kind...]

It prints a line for each operation, with --time its best time in ms, and fails if one is wrong.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any

import dpnp
import numpy

SIDE = 1000  # of the matrices, and no multiple of a work-group
REPEATS = 5


@dataclass
class Inputs:
    """Arrays of one library. All but the last two have SIDE * SIDE elements."""

    a: Any  # positive
    b: Any  # likewise
    few: Any  # of 100 values
    places: Any
    mask: Any
    matrix: Any
    ordered: Any
    small: Any  # 64 by 64


Operation = Callable[[ModuleType, Inputs], Any]


def assigned(array: Any, key: Any, value: Any) -> Any:
    array = array.copy()
    array[key] = value
    return array


KINDS: dict[str, dict[str, Operation]] = {
    "elementwise": {
        "add": lambda np, x: x.a + x.b,
        "scalar": lambda np, x: 3 * x.a - 1,
        "divide": lambda np, x: x.a / x.b,
        "floor_divide": lambda np, x: x.a // x.b,
        "where": lambda np, x: np.where(x.a > x.b, x.a, x.b),
        "clip": lambda np, x: np.clip(x.a, 10, 50),
        "astype": lambda np, x: x.a.astype("i2"),
        "hypot": lambda np, x: np.hypot(x.a, x.b),
        "sin": lambda np, x: np.sin(x.a),
        "log": lambda np, x: np.log(x.a),
        "complex": lambda np, x: (x.a + 1j * x.b) * (x.b - 2j),
        "strided": lambda np, x: x.a[::2] + x.b[::-2],
        "broadcast": lambda np, x: x.matrix + x.matrix[0],
        "transpose": lambda np, x: x.matrix.T.copy(order="C"),
    },
    "reductions": {
        "sum": lambda np, x: x.a.sum(),
        "rows": lambda np, x: x.matrix.sum(axis=1),
        "columns": lambda np, x: x.matrix.sum(axis=0),
        "prod": lambda np, x: x.small[:, :4].prod(axis=1),
        "max": lambda np, x: x.a.max(),
        "argmin": lambda np, x: x.matrix.argmin(axis=1),
        "var": lambda np, x: x.a.var(),
        "all": lambda np, x: (x.a > 0).all(),
        "count_nonzero": lambda np, x: np.count_nonzero(x.mask),
    },
    "scans": {
        "cumsum": lambda np, x: np.cumsum(x.few),
        "cumsum_rows": lambda np, x: np.cumsum(x.matrix, axis=1),
        "cumprod": lambda np, x: np.cumprod(x.small[:, :4], axis=1),
        "diff": lambda np, x: np.diff(x.a),
    },
    "sorting": {
        "sort": lambda np, x: np.sort(x.a),
        "sort_rows": lambda np, x: np.sort(x.matrix, axis=1),
        "sort_bytes": lambda np, x: np.sort(x.few.astype("u1")),
        "argsort": lambda np, x: np.argsort(x.few, kind="stable"),
        "searchsorted": lambda np, x: np.searchsorted(x.ordered, x.b),
    },
    "indexing": {
        "take": lambda np, x: x.a[x.places],
        "put": lambda np, x: assigned(x.a, x.places, x.b),
        "extract": lambda np, x: x.a[x.mask],
        "place": lambda np, x: assigned(x.a, x.mask, 7),
        "nonzero": lambda np, x: np.nonzero(x.mask)[0],
        "concatenate": lambda np, x: np.concatenate([x.a, x.b]),
        "repeat": lambda np, x: np.repeat(x.a, 2),
        "roll": lambda np, x: np.roll(x.matrix, 3, axis=1),
        "triu": lambda np, x: np.triu(x.matrix),
    },
    "sets": {
        "unique": lambda np, x: np.unique(x.few),
        "unique_counts": lambda np, x: np.unique(x.few, return_counts=True)[1],
        "unique_inverse": lambda np, x: np.unique(x.few, return_inverse=True)[1],
        "isin": lambda np, x: np.isin(x.few, x.few[:20]),
    },
    "onemkl": {
        "matmul": lambda np, x: x.small @ x.small,
        "dot": lambda np, x: np.dot(x.a[:1000], x.b[:1000]),
        "solve": lambda np, x: np.linalg.solve(x.small + 9000 * np.eye(64), x.small[0]),
        "fft": lambda np, x: abs(np.fft.fft(x.small[0])),
    },
}


def inputs(dtype: str) -> tuple[Inputs, Inputs]:
    """The same for NumPy and for dpnp."""
    random, n = numpy.random.default_rng(1), SIDE * SIDE
    a, b, c = (random.uniform(1, 100, n).astype(dtype) for _ in range(3))
    few, matrix = random.integers(0, 100, n).astype(dtype), c.reshape(SIDE, SIDE)
    host = Inputs(a, b, few, random.permutation(n), a > b, matrix, numpy.sort(c[:50_000]), matrix[:64, :64].copy())
    return host, Inputs(*(dpnp.asarray(getattr(host, field.name)) for field in fields(host)))


def milliseconds(operation: Operation, x: Inputs) -> Iterator[float]:
    for _ in range(REPEATS):
        start = time.perf_counter()
        operation(dpnp, x).sycl_queue.wait()
        yield 1000 * (time.perf_counter() - start)


def disagreement(operation: Operation, host: Inputs, device: Inputs) -> str:
    want = numpy.asarray(operation(numpy, host))
    try:
        got = dpnp.asnumpy(operation(dpnp, device))
    except Exception as error:
        return f"fails: {error!r:.200}"
    # NumPy's own running sums of float32 are off by this much.
    tolerance = {"f": 1e-4, "F": 1e-4, "d": 1e-12, "D": 1e-12}.get(want.dtype.char, 0)
    agrees = got.shape == want.shape and numpy.allclose(got, want, rtol=tolerance, atol=tolerance)
    return "" if agrees else "is wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", action="store_true")
    parser.add_argument("kinds", nargs="*", default=list(KINDS), help=", ".join(KINDS))
    args, failures = parser.parse_args(), 0
    print(dpnp.empty(0).sycl_device.sycl_platform.name)
    for dtype in ("float32", "float64", "int32"):
        host, device = inputs(dtype)
        for kind in args.kinds:
            for name, operation in KINDS[kind].items():
                verdict = disagreement(operation, host, device)
                failures += bool(verdict)
                if args.time and not verdict:
                    verdict = f"{min(milliseconds(operation, device)):.3f}"
                print(kind, name, dtype, verdict or "agrees", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
