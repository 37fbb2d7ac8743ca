// The top-level members "samples" and "stackFrames".

import { stateOf, WITH_GIL } from '../../../protocol/samples.ts';
import { parseDuration } from '../../../protocol/units.ts';
import type { Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import { type Sample, SampleWriter, usualGap } from '../sample-writer.ts';

export const SAMPLE_KEYS = ['samples', 'stackFrames'];

type Loose = Record<string, unknown> | null | undefined;

const nanosecondsOf = (microseconds: unknown) => parseDuration(`${microseconds}us`);

export function readSamples(builder: TraceBuilder, samples: unknown, frames: unknown, position: number): void {
  const { source } = builder;
  const writer = new SampleWriter(builder);
  const stackOf = writer.stackFinder<string>((id) => {
    const frame = (frames as Record<string, Loose> | undefined)?.[id];
    return frame
      ? { name: String(frame.name ?? ''), binary: String(frame.category ?? ''), caller: frame.parent?.toString() }
      : undefined;
  });
  const byThread = new Map<Thread, Sample[]>();
  for (const sample of Array.isArray(samples) ? (samples as Loose[]) : []) {
    const timeNs = nanosecondsOf(sample?.ts);
    if (!sample || timeNs === undefined) {
      source.problems.add('damaged-record', { byte: position });
      continue;
    }
    if (!source.isOriginGuessed) source.originSeconds = Number(timeNs / 1_000_000_000n);
    source.isOriginGuessed = true;
    const { pid = 0, tid = 0, name, dur, sf } = sample;
    remember(byThread, builder.thread(String(pid), String(tid)), () => []).push({
      startNs: Number(timeNs - BigInt(source.originSeconds) * 1_000_000_000n),
      weightNs: Number(nanosecondsOf(dur) ?? 0),
      stack: stackOf(sf?.toString()),
      state: stateOf(String(name)) + (String(name).endsWith(WITH_GIL) ? WITH_GIL : ''),
      position,
    });
  }
  for (const [thread, own] of byThread) {
    const gapNs = usualGap(own.sort((a, b) => a.startNs - b.startNs).map(({ startNs }) => startNs));
    for (const sample of own) writer.add(thread, { ...sample, weightNs: sample.weightNs || gapNs });
  }
  writer.finish();
}
