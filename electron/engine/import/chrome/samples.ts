// The top-level members "samples" and "stackFrames".

import { stateOf, WITH_GIL } from '../../../protocol/samples.ts';
import { parseDuration } from '../../../protocol/units.ts';
import type { TraceBuilder } from '../builder.ts';
import { SampleCollector } from '../sample-collector.ts';

export const SAMPLE_KEYS = ['samples', 'stackFrames'];

type Loose = Record<string, unknown> | null | undefined;

const nanosecondsOf = (microseconds: unknown) => parseDuration(`${microseconds}us`);

export function readSamples(builder: TraceBuilder, samples: unknown, frames: unknown, position: number): void {
  const { source } = builder;
  const collector = new SampleCollector(builder);
  const stackOf = collector.writer.stackFinder<string>((id) => {
    const frame = (frames as Record<string, Loose> | undefined)?.[id];
    return frame
      ? { name: String(frame.name ?? ''), binary: String(frame.category ?? ''), caller: frame.parent?.toString() }
      : undefined;
  });
  for (const sample of Array.isArray(samples) ? (samples as Loose[]) : []) {
    const timeNs = nanosecondsOf(sample?.ts);
    if (!sample || timeNs === undefined) {
      source.problems.add('damaged-record', { byte: position });
      continue;
    }
    if (!source.isOriginGuessed) source.originSeconds = Number(timeNs / 1_000_000_000n);
    source.isOriginGuessed = true;
    const { pid = 0, tid = 0, name, dur, sf } = sample;
    collector.add(builder.thread(String(pid), String(tid)), {
      startNs: Number(timeNs - BigInt(source.originSeconds) * 1_000_000_000n),
      weightNs: Number(nanosecondsOf(dur) ?? 0),
      stack: stackOf(sf?.toString()),
      state: stateOf(String(name)) + (String(name).endsWith(WITH_GIL) ? WITH_GIL : ''),
      position,
    });
  }
  for (const _ of collector.write());
}
