"""Profiles one training step of a small model, and prints what PyTorch's FlopCounterMode counts for the same step."""
import json
import sys

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.profiler import profile
from torch.utils.flop_counter import FlopCounterMode


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 16, 3, stride=2, padding=1),
            nn.Conv2d(16, 32, 3, padding=2, dilation=2),
            nn.ConvTranspose2d(32, 64, 2, stride=2),
        )
        self.mixer = nn.Conv2d(64, 64, 3, padding=1, groups=8)
        self.qkv = nn.Linear(64, 192, bias=False)
        self.head = nn.Sequential(nn.Linear(64, 128), nn.GELU(), nn.Linear(128, 10))

    def forward(self, images):
        tokens = self.mixer(self.stem(images)).flatten(2).transpose(1, 2).contiguous()
        q, k, v = self.qkv(tokens).unflatten(2, (3, 4, 16)).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(q, k, v)
        return self.head(attended.transpose(1, 2).flatten(2))


model, images = Model(), torch.randn(2, 3, 16, 16)
with profile(record_shapes=True) as profiler:
    model(images).sum().backward()
profiler.export_chrome_trace(sys.argv[1])


def counted(work):
    with FlopCounterMode(display=False) as counter:
        result = work()
    return result, {str(op): flops for op, flops in counter.get_flop_counts()["Global"].items()}


loss, forward = counted(lambda: model(images).sum())
_, backward = counted(loss.backward)
# The counter has no formula for the CPU's fused attention, but counts the products of the plain one.
with sdpa_kernel(SDPBackend.MATH):
    loss, plain_forward = counted(lambda: model(images).sum())
    _, plain_backward = counted(loss.backward)
print(json.dumps({"forward": forward, "backward": backward, "plain": [plain_forward, plain_backward]}))
