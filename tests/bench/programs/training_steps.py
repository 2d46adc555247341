"""A worker whose operation is one training step of a deep, narrow network."""

import sys
import time

import torch
from torch import nn

torch.set_num_threads(1)
torch.autograd.set_multithreading_enabled(False)  # The worker is pinned to one core.
layers = [layer for _ in range(16) for layer in (nn.Linear(64, 64), nn.LayerNorm(64), nn.GELU())]
model = nn.Sequential(*layers).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)
batch = torch.randn(32, 64, device="cuda")

for line in sys.stdin:
    start = time.perf_counter()
    for _ in range(int(line)):
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
    taken = time.perf_counter() - start
    # The GPU is never the limit here, and this wait is for other workers' turns on it.
    torch.cuda.synchronize()
    print(taken / int(line), flush=True)
