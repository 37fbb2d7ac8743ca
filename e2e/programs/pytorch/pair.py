"""A job over gloo whose parts can be made larger or smaller: pair.py FOLDER NAME=VALUE...

A value is one number, or a list with a number for each rank. The job prints its mean step in seconds.
"""
import os
import sys
import time

import torch
import torch.distributed as dist
from torch.profiler import profile, record_function, schedule

STEPS, WARM_UP = 20, 5
SIZES = dict(ranks="2", sleep="0", augment="0", batch="256", metrics="0", exchange="0")
SIZES.update(word.split("=") for word in sys.argv[2:])


def run(rank, folder):
    values = {name: [int(value) for value in text.split(",")] for name, text in SIZES.items()}
    size = {name: own[rank % len(own)] for name, own in values.items()}
    torch.set_num_threads(1)
    dist.init_process_group("gloo", f"file://{folder}/.meeting", rank=rank, world_size=size["ranks"])
    layers = [layer for _ in range(4) for layer in (torch.nn.Linear(256, 256), torch.nn.ReLU())]
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(*layers))
    optimiser = torch.optim.SGD(model.parameters(), lr=1e-3)
    batch, image = torch.randn(size["batch"], 256), torch.randn(256, 256)
    exchanged = torch.zeros(size["exchange"] << 18)
    marks = []
    with profile(schedule=schedule(wait=0, warmup=WARM_UP, active=STEPS, repeat=1)) as profiler:
        for _ in range(WARM_UP + STEPS):
            start = time.perf_counter()
            with record_function("load"):
                time.sleep(size["sleep"] / 1000)
            with record_function("augment"):
                for _ in range(size["augment"]):
                    image @ image
            model(batch).sum().backward()
            optimiser.step()
            with record_function("metrics"):
                for _ in range(size["metrics"]):
                    image.sort()
            if size["exchange"]:
                dist.all_reduce(exchanged)
            marks.append(time.perf_counter() - start)
            profiler.step()
    profiler.export_chrome_trace(f"{folder}/rank-{rank}.json")
    if rank == 0:
        print(f"{sum(marks[WARM_UP:]) / STEPS:.6f}", flush=True)
    dist.barrier()


children = []
for other in range(1, int(SIZES["ranks"])):
    children.append(os.fork())
    if not children[-1]:
        run(other, sys.argv[1])
        os._exit(0)
run(0, sys.argv[1])
for child in children:
    os.waitpid(child, 0)
