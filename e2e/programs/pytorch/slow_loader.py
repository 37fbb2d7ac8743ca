"""Trains a small model on the CPU, with a DataLoader that is slow. It has no profiler in it."""
import sys
import time

import torch
from torch import nn


def decode(index):
    total = 0
    for step in range(40_000):
        total = (total * 31 + step * index) % 1009
    return total


class Images(torch.utils.data.Dataset):
    def __len__(self):
        return 16 * int(sys.argv[1])

    def __getitem__(self, index):
        return torch.full((1024,), decode(index) / 1009), index % 10


def train_step(model, optimizer, inputs, labels):
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(inputs), labels).backward()
    optimizer.step()


def train():
    torch.set_num_threads(1)
    model = nn.Sequential(nn.Linear(1024, 2048), nn.ReLU(), nn.Linear(2048, 2048), nn.ReLU(), nn.Linear(2048, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    started = time.perf_counter()
    for inputs, labels in torch.utils.data.DataLoader(Images(), batch_size=16, num_workers=int(sys.argv[2])):
        train_step(model, optimizer, inputs, labels)
    print(time.perf_counter() - started)


train()
