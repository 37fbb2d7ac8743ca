import type { Alignment, AlignmentRequest } from '../../../protocol/sources.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { rankIn } from '../../import/source-names.ts';
import type { Source } from '../../model/source.ts';
import type { Trace } from '../../model/trace.ts';
import { TraceError } from '../../model/trace-error.ts';
import { Job } from '../../query/job.ts';
import { ownBounds } from '../../query/outline.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { ClockFitter } from './clock-fitter.ts';
import { collectivesBySource } from './parties.ts';

/** About 26 days. Two such distances and a trace's own length still add up exactly. */
const MAX_DISTANCE_NS = 2n ** 51n;

/** Puts every source on the clock of the first, anew. If it throws, nothing has changed. */
export async function alignSources(loaded: LoadedTrace, request: AlignmentRequest): Promise<void> {
  const { trace } = loaded;
  const typed = findTyped(trace, request);
  if (trace.sources.length === 1 && !typed.size) return;
  const firstTimes = new Map(trace.sources.map((source) => [source, ownBounds(trace, source)?.startNs]));
  const sources = trace.sourcesInOrder.filter((source) => firstTimes.get(source) !== undefined);
  const [reference] = sources;
  if (!reference) return;
  const startOf = (source: Source) => source.originNs + BigInt(firstTimes.get(source) ?? 0);
  const distanceOf = (source: Source, offsetNs: bigint) => startOf(source) + offsetNs - startOf(reference);
  const isNear = (ns: bigint) => ns < MAX_DISTANCE_NS && ns > -MAX_DISTANCE_NS;
  const shiftFor = (source: Source, offsetNs: bigint): Nanoseconds =>
    Number(source.originNs + offsetNs - reference.originNs);

  const hosts = new Set(sources.flatMap(({ host }) => host ?? []));
  const isByCollectives = request.method === 'collectives' || (request.method === 'auto' && hosts.size > 1);
  const fitter = isByCollectives ? new ClockFitter(await collectivesBySource(new Job(), loaded)) : undefined;
  const shifts = new Map<Source, Nanoseconds>();
  const alignments = new Map<Source, Alignment>();
  for (const source of sources) {
    let offsetNs = typed.get(source) ?? 0n;
    let method: Alignment['method'] = typed.has(source) ? 'typed' : 'clock';
    const isFar = !isNear(distanceOf(source, offsetNs));
    if (isFar && typed.has(source))
      throw new TraceError(`that offset puts ${source.name} over 26 days from the first file`);
    if (isFar || (request.method === 'start' && source !== reference && !typed.has(source)))
      [method, offsetNs] = ['start', -distanceOf(source, 0n)];
    const isFitted = fitter && source !== reference && method !== 'typed';
    const fit = isFitted ? fitter.fit(source, shiftFor(source, offsetNs), offsetNs) : undefined;
    const alignment = fit ?? { method, offsetNs: String(offsetNs), matched: isFitted ? 0 : undefined };
    const shiftNs = shiftFor(source, BigInt(alignment.offsetNs));
    fitter?.place(source, shiftNs, alignment);
    shifts.set(source, shiftNs);
    alignments.set(source, alignment);
  }
  trace.reference = reference;
  for (const [source, alignment] of alignments) source.alignment = alignment;
  trace.shiftSources(shifts);
  loaded.alignments++;
}

/** A file that could not be read is a problem already, so its offset is no error. */
function findTyped(trace: Trace, { offsets, isRepeat }: AlignmentRequest): Map<Source, bigint> {
  const sources = trace.sourcesInOrder;
  return new Map(
    Object.entries(offsets).flatMap(([key, offsetNs]) => {
      const hasKey = ({ name }: { name: string }) => name === key || key.endsWith(`/${name}`);
      const named = sources.filter(hasKey);
      const found = named.length ? named : sources.filter(({ rank }) => String(rank) === key);
      const isLost = isRepeat || trace.skipped.some((file) => hasKey(file) || String(rankIn(file.name)) === key);
      if (isLost && (!found.length || sources.length === 1)) return [];
      if (sources.length === 1) throw new TraceError('an offset needs several files; an export of several is one');
      if (!found.length) throw new TraceError(`an offset is given for "${key}", which is no file's name or rank`);
      return found.map((source) => [source, BigInt(offsetNs)] as const);
    }),
  );
}
