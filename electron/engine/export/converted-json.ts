import type { Selection } from '../../protocol/analysis.ts';
import type { Progress } from '../../protocol/engine.ts';
import { factsMember } from '../dialects/exported.ts';
import { SAMPLE_KEYS } from '../import/chrome/samples.ts';
import type { Input } from '../import/format.ts';
import { itemAt } from '../model/columns.ts';
import type { Source } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';
import { GLOBAL_PID, type Process } from '../model/tracks.ts';
import { wholeOf } from '../query/outline.ts';
import { inRank, rankOf } from '../query/ranks.ts';
import { describeSources, summarize } from '../query/summary.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import { type EventPart, idText, metadata, partOf, text } from './event-text.ts';
import { recycledSpace, scratchSpace } from './recycled-space.ts';
import { Renumbering } from './renumbering.ts';
import { sampleMembers } from './sample-members.ts';
import { selectRecords, selectRows } from './subset.ts';
import { TableEvents } from './table-events.ts';
import { textEvents } from './text-events.ts';

export const eventTextOf = (input: Input) => input.format.eventText?.(input);

/** Streams a trace that is not one file of Chrome JSON as such a file, with all its sources on one clock. */
export async function* convertedJson(
  loaded: LoadedTrace,
  addedMembers: string[],
  selection?: Selection,
  onProgress?: (progress: Progress) => void,
): AsyncGenerator<Buffer | string> {
  const { trace, inputs } = loaded;
  const sources = trace.sourcesInOrder;
  const isMerged = sources.length > 1;
  const subset = selection && selectRecords(trace, selection);
  const filterFor = selection && selectRows(trace, selection, subset);
  // Perfetto drops what has a negative time.
  const baseNs = Math.min(0, Math.floor((summarize(trace).bounds?.startNs ?? 0) / 1e9) * 1e9);
  yield `${opening(trace, baseNs, isMerged)}"traceEvents":[`;

  let count = 0;
  const counted = (events: Buffer, more: number) => {
    const isFirst = !count;
    count += more;
    return events.subarray(isFirst ? ','.length : 0);
  };
  const last = { id: 0, pid: 0 };
  const allocate = recycledSpace();
  const allocateCopy = isMerged ? scratchSpace() : allocate;
  const [descriptions, pids] = [[] as string[], new Map<Process, string>()];
  for (const [done, source] of sources.entries()) {
    const eventText = await eventTextOf(itemAt(inputs, source.id));
    const renumbering = new Renumbering(last, allocate);
    const members = new Map<string, string>();
    const parts = eventText
      ? textEvents(source, eventText, baseNs, members, allocateCopy, filterFor?.(source))
      : tableParts(loaded, source, new TableEvents(trace, source, baseNs, subset));
    for await (const part of parts) {
      yield counted(isMerged ? renumbering.rewrite(part.events, part.timesNs) : part.events, part.count);
      onProgress?.({ stage: 'exporting', fraction: (done + part.fraction) / sources.length, events: count });
    }
    const named = partOf(isMerged ? origins(trace, source, renumbering) : [], 1);
    yield counted(named.events, named.count);
    for (const { kind, process } of source.tracks)
      if (kind === 'samples')
        pids.set(process, isMerged ? String(renumbering.pidOf(process.pid)) : idText(process.pid));
    renumbering.finish();
    for (const key of SAMPLE_KEYS) members.delete(key);
    const own = Array.from(members, ([key, json]) => `${text(key)}:${json}`);
    descriptions.push(`${text(describeSources(trace)[done]).slice(0, -1)},"members":{${own.join(',')}}}`);
  }
  const closing = [...(isMerged ? [`"sources":[\n${descriptions.join(',\n')}\n]`] : []), ...addedMembers];
  yield ['\n]', ...closing].join(',\n');
  const sampled = { ...(selection ?? wholeOf(trace)), step: undefined };
  yield* sampleMembers(trace, sampled, baseNs, (process) => pids.get(process) ?? '0');
  yield '\n}\n';
}

async function* tableParts(loaded: LoadedTrace, source: Source, events: TableEvents): AsyncGenerator<EventPart> {
  const [input, done] = await loaded.openOriginal(source);
  try {
    yield* events.parts(input.argsReader?.());
  } finally {
    done();
  }
}

function opening(trace: Trace, baseNs: number, isMerged: boolean): string {
  const devices = trace.processes.flatMap(({ pid, deviceName }) =>
    deviceName && !isMerged ? { id: +pid, name: deviceName } : [],
  );
  const problems = Object.fromEntries(summarize(trace).problems.map(({ kind, count }) => [kind, count]));
  return `{
"schemaVersion":1,
"displayTimeUnit":"ms",
"baseTimeNanoseconds":${trace.absoluteNs(baseNs)},
"deviceProperties":${text(devices)},
"sourceProblems":${text(problems)},
${factsMember(trace.sourcesInOrder)},
`;
}

/** Other viewers show the rank in each process's name, and Warpline reads it all back. */
function origins(trace: Trace, source: Source, renumbering: Renumbering): string[] {
  return trace.processes.flatMap((process) => {
    if (process.source !== source || process.pid === GLOBAL_PID) return [];
    const { name, deviceName: device, ownPid: pid } = process;
    const { rank, file } = rankOf(trace, process) ?? {};
    const place = `"pid":${renumbering.pidOf(process.pid)},"tid":0`;
    return [
      metadata('process_name', place, `"name":${text(inRank(trace, process, name || pid))}`),
      metadata('process_source', place, text({ source: file, rank, pid, name, device }).slice(1, -1)),
    ];
  });
}
