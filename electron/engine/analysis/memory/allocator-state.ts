// What a caching allocator says of itself: the allocations that failed, and how its segments are split.
import { Role } from '../../../protocol/roles.ts';
import { formatBytes, formatDuration, formatPercent } from '../../../protocol/units.ts';
import { MEMORY_EVENT, MEMORY_KEYS, memoryName, SNAPSHOT_KEYS } from '../../dialects/memory-events.ts';
import { labelTable } from '../../model/derived.ts';
import { wholeOf } from '../../query/outline.ts';
import { inRank } from '../../query/ranks.ts';
import { argsOf } from '../../query/slice-args.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { Group } from '../groups.ts';
import { timedInstants } from './ledger.ts';
import { makersOf } from './makers.ts';

const MAX_TOLD = 3;

const instantsNamed = (wanted: string) =>
  labelTable(({ role, name }) => Number(role === Role.Instant && name === wanted));
const [failureLabels, segmentLabels] = [instantsNamed(MEMORY_EVENT.failure), instantsNamed(MEMORY_EVENT.segments)];

async function eventsIn({ job, loaded, trace, selection }: Question, wanted: Uint8Array) {
  const events = [];
  for (const source of wanted.includes(1) ? trace.sourcesInOrder : []) {
    const slices = (await timedInstants(job, trace, source, wanted)).filter((slice) => {
      const timeNs = trace.slices.timeNs.get(slice);
      return timeNs >= selection.startNs && timeNs <= selection.endNs;
    });
    const makers = await makersOf(job, loaded, slices);
    for (const [at, slice] of slices.entries()) {
      const args = await argsOf(loaded, slice);
      const figure = (key: string) => (args.has(key) ? Number(args.get(key)) : undefined);
      const name = memoryName(figure(MEMORY_KEYS.deviceType) ?? 0, figure(MEMORY_KEYS.device) ?? 0);
      events.push({ slice, figure, memory: inRank(trace, trace.trackOf(slice).process, name), maker: makers[at] });
    }
  }
  return events;
}

async function listFailures(question: Question) {
  const { trace } = question;
  return (await eventsIn(question, failureLabels(trace))).map(({ slice, figure, memory, maker }) => {
    const group = new Group();
    group.add(slice, 0);
    const fields = {
      memory,
      startNs: trace.slices.timeNs.get(slice) - wholeOf(trace).startNs,
      bytes: figure(MEMORY_KEYS.bytes) ?? 0,
      allocatedBytes: figure(MEMORY_KEYS.allocated) ?? 0,
      reservedBytes: figure(MEMORY_KEYS.reserved) ?? 0,
      deviceFreeBytes: figure(SNAPSHOT_KEYS.deviceFree),
      op: maker?.op,
      source: maker?.source,
    };
    return { fields, group };
  });
}

export const outOfMemory = declareAnalysis({
  name: 'outOfMemory',
  title: 'Out of memory',
  noun: 'failure',
  whenEmpty: 'No allocation fails here.',
  columns: [
    ['memory', 'Memory', 'text'],
    ['startNs', 'At', 'time'],
    ['bytes', 'Asked for', 'bytes'],
    ['allocatedBytes', 'Allocated', 'bytes'],
    ['reservedBytes', 'Reserved', 'bytes'],
    ['deviceFreeBytes', 'Free on the device', 'bytes'],
    ['op', 'Op', 'name'],
    ['source', 'Source', 'path'],
  ],
  sortedBy: 'startNs',
  appliesTo: (trace) => failureLabels(trace).includes(1),
  rows: listFailures,
});

export async function describeFailures(question: Question): Promise<string[]> {
  return (await listFailures(question)).slice(0, MAX_TOLD).map(({ fields }) => {
    const { memory, startNs, bytes, allocatedBytes, reservedBytes, source } = fields;
    const unusedBytes = reservedBytes - allocatedBytes;
    const cause =
      unusedBytes >= bytes
        ? ` Another ${formatBytes(unusedBytes)} is reserved but in no piece large enough, so the memory is fragmented. PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True can help.`
        : '';
    return `${memory} runs out of memory at ${formatDuration(startNs, 1)}, when ${source ?? 'the program'} asks for ${formatBytes(bytes)} with ${formatBytes(allocatedBytes)} allocated.${cause}`;
  });
}

export async function describeSegments(question: Question): Promise<string[]> {
  return (await eventsIn(question, segmentLabels(question.trace))).slice(0, MAX_TOLD).map(({ figure, memory }) => {
    const size = (key: string) => formatBytes(figure(key) ?? 0);
    const share = formatPercent((100 * (figure(SNAPSHOT_KEYS.freeBetween) ?? 0)) / (figure(MEMORY_KEYS.reserved) || 1));
    return `At the end, ${memory} has ${size(MEMORY_KEYS.reserved)} reserved and ${size(MEMORY_KEYS.allocated)} allocated. Fragmentation is ${share}: ${size(SNAPSHOT_KEYS.freeBetween)} is free between tensors, and cannot go back to the device. The largest free block has ${size(SNAPSHOT_KEYS.largestFree)}.`;
  });
}
