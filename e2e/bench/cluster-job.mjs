// A simulated training job with tensor, data and pipeline parallelism, in PyTorch's layout. Times are microseconds.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const KERNELS = ['ampere_bf16_gemm', 'flash_fwd_kernel', 'layer_norm_kernel', 'gelu_kernel'];
const TRANSFER_US = { allreduce: 300, gradients: 4000, pass: 200, loss: 40 };
const ELEMENTS = { allreduce: 1 << 22, gradients: 1 << 26, pass: 1 << 21, loss: 1 };

/**
 * @typedef {{ rank: number, stage: number, now: number, ids: number, events: object[], clock(us: number): number }} Rank
 * @typedef {'tensor' | 'data' | 'stages' | 'steps' | 'microbatches' | 'kernels' | 'jitter' | 'seed'} Size
 * @typedef {'slowLink' | 'lateLoader' | 'busyRank'} Fault
 * @typedef {Partial<Record<Size | Fault, number>> & { slowRank?: number | number[], clockOf?(rank: number): Rank['clock'] }} Shape
 */

/**
 * Each rank's events. A step loads a batch, runs its microbatches forward and backward through the pipeline, and
 * reduces gradients and the loss. Each fault is a rank. `clockOf` gives a rank's clock.
 * @param {Shape} shape
 */
export function simulateJob(shape) {
  const { tensor = 2, data = 4, stages = 1, steps = 4, microbatches = 2, kernels = 4, jitter = 0.01 } = shape;
  const { slowRank, slowLink, lateLoader, busyRank, clockOf = () => Number } = shape;
  const count = tensor * data * stages;
  let seed = shape.seed ?? 1;
  const shaken = (/** @type {number} */ us) => {
    seed = (seed * 48271) % 2147483647;
    return us * (1 + jitter * ((2 * seed) / 2147483647 - 1));
  };
  /** @type {Rank[]} */
  const ranks = Array.from({ length: count }, (_, rank) => {
    const stage = Math.floor(rank / (tensor * data));
    return { rank, stage, now: 1000, ids: 0, events: [], clock: clockOf(rank) };
  });
  /** @type {(own: Rank, cat: string, name: string, from: number, to: number, more?: object) => void} */
  const slice = (own, cat, name, from, to, more) => {
    const [ts = 0, end = 0] = [from, to].map((us) => Math.round(own.clock(us) * 1000) / 1000);
    own.events.push({ ph: 'X', cat, name, pid: 100, tid: 100, ts, dur: Number((end - ts).toFixed(3)), ...more });
  };
  /** @type {(own: Rank, name: string, until: number, args?: object) => void} */
  const run = (own, name, until, args) => {
    const correlation = ++own.ids;
    slice(own, 'cuda_runtime', 'cudaLaunchKernel', own.now, own.now + 2, { args: { correlation } });
    slice(own, 'kernel', name, own.now + 3, until, {
      pid: 0,
      tid: 7,
      args: { correlation, device: 0, stream: 7, ...args },
    });
    own.now = until;
  };
  const sequences = new Map();
  /** @type {(members: Rank[], group: string, what: keyof typeof ELEMENTS, size?: number) => void} */
  const meet = (members, group, what, size = members.length) => {
    if (members.length < 2) return;
    const Seq = (sequences.get(group) ?? 0) + 1;
    sequences.set(group, Seq);
    const slowness = members.some(({ rank }) => rank === slowLink) && what !== 'loss' ? 2.5 : 1;
    const until = Math.max(...members.map(({ now }) => now)) + 3 + shaken(TRANSFER_US[what] * slowness);
    members.forEach((own, at) => {
      run(
        own,
        what === 'pass' ? 'ncclDevKernel_SendRecv' : 'ncclDevKernel_AllReduce_Sum_bf16_RING_LL',
        until + shaken(100) - 100,
        {
          'Collective name': what === 'pass' ? ['send', 'recv'][at] : 'allreduce',
          'In msg nelems': ELEMENTS[what],
          'Out msg nelems': ELEMENTS[what],
          'Group size': size,
          dtype: 'BFloat16',
          'Process Group Name': group,
          Seq,
        },
      );
    });
  };
  const groupsBy = (/** @type {(own: Rank) => string} */ nameOf) => {
    const groups = new Map();
    for (const own of ranks) groups.set(nameOf(own), [...(groups.get(nameOf(own)) ?? []), own]);
    return groups;
  };
  const tensorGroups = groupsBy(({ rank }) => `tensor ${Math.floor(rank / tensor)}`);
  const dataGroups = groupsBy(({ rank, stage }) => `data ${stage} ${rank % tensor}`);
  /** @type {(stage: number, direction: number) => void} */
  const pass = (stage, direction) => {
    const own = ranks.filter((one) => one.stage === stage);
    for (const one of own) {
      // The last stage also computes the loss.
      const us =
        (6000 / kernels) *
        (stage === stages - 1 && stages > 1 ? 1.25 : 1) *
        ([slowRank].flat().includes(one.rank) ? 1.3 : 1);
      for (let at = 0; at < kernels * (one.rank === busyRank ? 1.5 : 1); at++)
        run(one, KERNELS[at % KERNELS.length] ?? '', one.now + shaken(us));
    }
    for (const [name, members] of tensorGroups) if (members[0].stage === stage) meet(members, name, 'allreduce');
    for (const one of own) {
      const next = ranks[one.rank + direction * tensor * data];
      if (next) meet([one, next], `pipeline ${one.rank % (tensor * data)}`, 'pass', stages);
    }
  };
  for (let step = 1; step <= steps; step++) {
    const starts = ranks.map(({ now }) => now);
    for (const own of ranks.filter(({ stage }) => stage === 0)) {
      const until = own.now + shaken(own.rank === lateLoader ? 9000 : 200);
      slice(
        own,
        'user_annotation',
        'enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__',
        own.now + 1,
        until,
      );
      own.now = until;
    }
    for (const direction of [1, -1])
      for (let batch = 0; batch < microbatches; batch++)
        for (let at = 0; at < stages; at++) pass(direction > 0 ? at : stages - 1 - at, direction);
    for (const [name, members] of dataGroups) meet(members, name, 'gradients');
    meet(ranks, 'world', 'loss');
    for (const own of ranks) slice(own, 'user_annotation', `ProfilerStep#${step}`, starts[own.rank] ?? 0, own.now);
  }
  return ranks.map(({ rank, events }) => ({ distributedInfo: { rank, world_size: count }, traceEvents: events }));
}

/**
 * @param {string} folder
 * @param {Shape} shape
 */
export function writeJob(folder, shape) {
  mkdirSync(folder, { recursive: true });
  for (const [rank, trace] of simulateJob(shape).entries())
    writeFileSync(join(folder, `rank-${rank}.json`), JSON.stringify(trace));
  return folder;
}
