import type { Selection } from '../../protocol/analysis.ts';
import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { type Block, pairIn } from '../import/chrome/rows.ts';
import { NONE } from '../model/columns.ts';
import { RecordSet } from '../model/record-set.ts';
import type { Source } from '../model/source.ts';
import { FlowFlag } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { Thread } from '../model/tracks.ts';
import { launchesById } from '../pipeline/correlate.ts';
import { earlierCallWithId, workWithIdOf } from '../pipeline/launches.ts';
import { pointsAtEnd } from '../query/flows.ts';
import { selectedTracks, slicesIn } from '../query/selected.ts';

/** Gives the rows of a block that are to be written, in file order. */
export type RowFilter = (block: Block) => Int32Array;

export interface Subset {
  kept: RecordSet;
  threads: Set<Thread>;
}

/**
 * What an export of a selection holds: its slices, whole and with their end events and duplicates; the flow events
 * of those slices' threads; and its counters' samples with the one before.
 */
export function selectRecords(trace: Trace, selection: Selection): Subset {
  const { slices, ends } = trace;
  const { startNs, endNs } = selection;
  const kept = new RecordSet();

  const threads = new Set<Thread>();
  // The export of a rank's step has the other ranks too.
  for (const track of selectedTracks(trace, { ...selection, step: undefined })) {
    if (track.kind === 'counter') {
      const { order } = track;
      for (const sample of order.sorted.view(Math.max(0, order.firstFrom(startNs) - 1), order.firstAfter(endNs)))
        kept.add(trace.samples.record.get(sample));
      continue;
    }
    if (track.kind === 'samples') continue;
    const thread = typeof track.owner === 'string' ? undefined : track.owner;
    if (thread) threads.add(thread);
    for (const one of thread?.tracks.duplicates ? [track, thread.tracks.duplicates] : [track]) {
      for (const rows of slicesIn(trace, one, selection)) {
        for (const slice of rows) {
          keepSlice(slice);
          // A slice that reaches into the range has its flows at its start, or at its end.
          const sliceNs = slices.timeNs.get(slice);
          if (thread && sliceNs < startNs) keepFlows(thread, sliceNs, sliceNs);
          for (const point of slices.endNs(slice) > endNs ? pointsAtEnd(trace, slice) : [])
            kept.add(trace.flows.record.get(point));
        }
      }
    }
  }
  for (const thread of threads) keepFlows(thread, startNs, endNs);
  for (const launch of launchesToTellApart(trace, kept)) keepSlice(launch);

  function keepSlice(slice: SliceId): void {
    kept.add(slices.record.get(slice));
    const end = slices.pairing.get(slice) - 1;
    if (end >= 0) kept.add(ends.record.get(end));
  }

  function keepFlows({ flowPoints }: Thread, fromNs: Nanoseconds, untilNs: Nanoseconds): void {
    for (const point of flowPoints.sorted.view(flowPoints.firstFrom(fromNs), flowPoints.firstAfter(untilNs))) {
      // Such a point's record is its slice's, which may not be selected.
      if (!trace.flows.has(point, FlowFlag.BindsOwner | FlowFlag.BindsEnded)) kept.add(trace.flows.record.get(point));
    }
  }

  return { kept, threads };
}

/** The launches that are not kept though their work is, and whose work would pass for that of the id's next call. */
function launchesToTellApart(trace: Trace, kept: RecordSet): SliceId[] {
  const { record, correlation } = trace.slices;
  const isKept = (slice: SliceId) => kept.has(record.get(slice));
  return trace.sources.flatMap((source) => {
    const launches = launchesById(trace, source);
    return [...new Set(source.callsWithUsedIds.view().map((call) => correlation.get(call)))]
      .flatMap((id) => launches.rows(id).filter(isKept))
      .map((call) => earlierCallWithId(trace, call))
      .filter((earlier) => earlier !== NONE && !isKept(earlier) && workWithIdOf(trace, earlier).some(isKept));
  });
}

/** The same in Chrome JSON, with all its metadata. */
export function selectRows(
  trace: Trace,
  selection: Selection,
  { kept, threads } = selectRecords(trace, selection),
): (source: Source) => RowFilter {
  const { startNs, endNs } = selection;
  const threadKeys = new Set([...threads].map(({ process, tid }) => `${process.source.id}\0${process.pid}\0${tid}`));
  return (source) => (block) => {
    const { inFileOrder, seconds, nanoseconds, thread } = block.columns;
    // The engine holds no events of other phases, so they are judged here.
    const isSelected = (row: number) => {
      const timeNs = ((seconds[row] ?? 0) - source.originSeconds) * 1e9 + (nanoseconds[row] ?? 0) + source.shiftNs;
      const [pid, tid] = pairIn(block.lexicons.threads, thread[row] ?? 0);
      return (
        timeNs >= startNs &&
        timeNs <= endNs &&
        (!selection.tracks || threadKeys.has(`${source.id}\0${pid || 0}\0${tid || 0}`))
      );
    };
    return inFileOrder.filter((row) => {
      const phase = block.phase(row);
      return (
        kept.has(source.firstRecord + block.position + block.begin(row)) ||
        phase === 'M' ||
        (source.otherPhases.has(phase) && isSelected(row))
      );
    });
  };
}
