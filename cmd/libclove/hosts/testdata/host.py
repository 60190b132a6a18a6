"""Survives bad kernels with faulthandler on, and then has it report a fault of its own."""

import ctypes
import faulthandler
import resource
import sys
import threading

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
if sys.argv[2] == "first":
    faulthandler.enable()
guest = ctypes.CDLL(sys.argv[1])
results = [guest.survive()]
for _ in range(10):
    faulthandler.disable()
    faulthandler.enable()
    results.append(guest.survive())
thread = threading.Thread(target=lambda: results.append(guest.survive()))
thread.start()
thread.join()
assert results == [0] * 12, results
print("survived", flush=True)
ctypes.string_at(0)
