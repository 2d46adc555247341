"""The questions that go unwatched after their first success can hide no fault."""

import sys

import pytest
from support.gpu import needs_gpu
from support.paths import RUNTIMES
from support.programs import traced

pytestmark = needs_gpu

ASKS_AFTER_A_FAULT = """
import ctypes, sys, time
driver, runtime = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL(sys.argv[1])
module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
out = ctypes.byref(ctypes.c_void_p())

def ask():
    print(runtime.cudaGetDevice(out), driver.cuCtxGetDevice(out), driver.cuCtxGetCurrent(out),
          driver.cuDevicePrimaryCtxGetState(0, out, out))

runtime.cudaFree(None)
ask()
ptx = b".version 6.3\\n.target sm_75\\n.address_size 64\\n.entry stop() { trap; }"
driver.cuModuleLoadData(ctypes.byref(module), ptx)
driver.cuModuleGetFunction(ctypes.byref(kernel), module, b"stop")
driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None)
time.sleep(2)
ask()
sys.exit(runtime.cudaDeviceSynchronize() != 0)
"""


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_fault_shows_first_in_a_call_that_is_watched(runtime):
    result = traced([sys.executable, "-IS", "-c", ASKS_AFTER_A_FAULT, RUNTIMES[runtime]])
    assert (result.returncode, result.stdout.split()) == (1, ["0"] * 8), result.stderr
    assert "latest: stop" in result.only_finding("kernel-fault")["evidence"]
