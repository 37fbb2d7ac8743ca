import type { Alignment, AlignmentRequest } from '../../protocol/sources.ts';
import type { Nanoseconds } from '../../protocol/units.ts';
import type { LoadedTrace } from '../loaded-trace.ts';
import type { Source } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';
import { TraceError } from '../model/trace-error.ts';
import { findFirstTimes } from '../pipeline/align.ts';
import { shiftSources } from '../pipeline/shift-sources.ts';
import { Job } from '../query/job.ts';
import { collectivesBySource, matchCollectives } from './collectives.ts';

/** About 26 days. Two such distances and a trace's own length still add up exactly. */
const MAX_DISTANCE_NS = 2n ** 51n;

/** Puts every source on the clock of the first, anew. If it throws, nothing has changed. */
export async function alignSources(loaded: LoadedTrace, request: AlignmentRequest): Promise<void> {
  const { trace } = loaded;
  const typed = findTyped(trace, request.offsets);
  if (trace.sources.length === 1 && !typed.size) return;
  const firstTimes = findFirstTimes(trace);
  const sources = trace.sourcesInOrder.filter((source) => firstTimes.has(source));
  const [reference] = sources;
  if (!reference) return;
  const startOf = (source: Source) => source.originNs + BigInt((firstTimes.get(source) ?? 0) - source.shiftNs);
  const distanceOf = (source: Source, offsetNs: bigint) => startOf(source) + offsetNs - startOf(reference);
  const isNear = (ns: bigint) => ns < MAX_DISTANCE_NS && ns > -MAX_DISTANCE_NS;
  const shiftFor = (source: Source, offsetNs: bigint): Nanoseconds =>
    Number(source.originNs + offsetNs - reference.originNs);

  const collectives =
    request.method === 'collectives'
      ? await collectivesBySource(new Job(new AbortController().signal), loaded)
      : undefined;
  const shifts = new Map<Source, Nanoseconds>();
  const alignments = new Map<Source, Alignment>();
  for (const source of sources) {
    let offsetNs = typed.get(source) ?? 0n;
    let method: Alignment['method'] = typed.has(source) ? 'typed' : 'clock';
    if (!isNear(distanceOf(source, offsetNs))) {
      if (typed.has(source)) throw new TraceError(`that offset puts ${source.name} over 26 days from the first file`);
      [method, offsetNs] = ['start', -distanceOf(source, 0n)];
    }
    let matched: number | undefined;
    if (collectives && source !== reference && method !== 'typed') {
      const moved = (one: Source, shiftNs: Nanoseconds) => ({
        collectives: collectives.get(one) ?? [],
        moveNs: shiftNs - one.shiftNs,
      });
      const own = moved(source, shiftFor(source, offsetNs));
      let gaps: Nanoseconds[] = [];
      // In a pipeline, a rank shares its collectives with its neighbours only.
      for (const [earlier, shiftNs] of shifts)
        if (!gaps.length) gaps = matchCollectives(moved(earlier, shiftNs), own).map(([a, b]) => a.endNs - b.endNs);
      matched = gaps.length;
      if (matched)
        [method, offsetNs] = ['collectives', offsetNs + BigInt(gaps.sort((a, b) => a - b)[matched >> 1] ?? 0)];
    }
    shifts.set(source, shiftFor(source, offsetNs));
    alignments.set(source, { method, offsetNs: String(offsetNs), matched });
  }
  trace.reference = reference;
  for (const [source, alignment] of alignments) source.alignment = alignment;
  shiftSources(trace, shifts);
}

function findTyped(trace: Trace, offsets: AlignmentRequest['offsets']): Map<Source, bigint> {
  const sources = trace.sourcesInOrder;
  return new Map(
    Object.entries(offsets).flatMap(([key, offsetNs]) => {
      const named = sources.filter(({ name }) => name === key || key.endsWith(`/${name}`));
      const found = named.length ? named : sources.filter(({ rank }) => String(rank) === key);
      if (!found.length) throw new TraceError(`an offset is given for "${key}", which is no file's name or rank`);
      if (sources.length === 1) throw new TraceError('an offset needs several traces');
      return found.map((source) => [source, BigInt(offsetNs)] as const);
    }),
  );
}
