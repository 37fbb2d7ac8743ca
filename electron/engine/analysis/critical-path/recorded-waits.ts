// The syncs that a profiler recorded, as ties between members.

import type { SliceId } from '../../../protocol/units.ts';
import type { Awaited } from '../../dialects/dialect.ts';
import { awaitedBy } from '../../dialects/registry.ts';
import type { LoadedTrace } from '../../load/loaded-trace.ts';
import { NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { launchOf } from '../../query/links.ts';
import { slicesIn } from '../../query/selected.ts';
import { visitArgs } from '../../query/slice-args.ts';
import type { Member, Members } from './members.ts';
import { visitRows } from './visit-rows.ts';

/** For a blocking call or a device operation, the operations that it waited for. NONE stands for an idle stream. */
export type Waits = Map<Member, Member[]>;

export async function readWaits(job: Job, loaded: LoadedTrace, members: Members): Promise<Waits> {
  const { trace } = loaded;
  const records = await findRecords(job, members);
  const waits: Waits = new Map();
  await visitArgs(job, loaded, records, (args, index) => {
    const record = records[index] ?? NONE;
    const call = members.of(launchOf(trace, record));
    const awaited = awaitedBy(trace.labelOf(record).name, args);
    const work = awaited && workOf(members, awaited, record, call);
    // A wait that does not block the host holds up the next operation that its stream is given.
    const waiter = members.blocks.get(call)
      ? call
      : members.firstLaunchedFrom(ownStream(trace.trackOf(record)), members.startNs.get(call));
    if (work && waiter !== NONE && !waits.get(waiter)?.push(...work)) waits.set(waiter, work);
  });
  return waits;
}

/** The device waits that members made. */
async function findRecords(job: Job, members: Members): Promise<Int32Array> {
  const { trace } = members;
  const records = new RowList();
  let startNs = Number.POSITIVE_INFINITY;
  let endNs = Number.NEGATIVE_INFINITY;
  await visitRows(job, members.length, (member) => {
    startNs = Math.min(startNs, members.startNs.get(member));
    endNs = Math.max(endNs, members.endNs.get(member));
  });
  for (const track of trace.tracks) {
    if (track.kind !== 'waits') continue;
    for (const rows of slicesIn(trace, track, { startNs, endNs })) {
      await visitRows(job, rows.length, (at) => {
        const record = rows[at] ?? NONE;
        if (members.of(launchOf(trace, record)) !== NONE) records.push(record);
      });
    }
  }
  return records.take();
}

const ownStream = ({ owner }: SliceTrack) => (typeof owner === 'string' ? undefined : owner.tracks.stream);

/** The last operation of each awaited stream. Nothing if the call that marks an event is missing. */
function workOf(members: Members, awaited: Awaited, record: SliceId, call: Member): Member[] | undefined {
  const { trace } = members;
  const track = trace.trackOf(record);
  const { threads, source } = track.process;
  const lastOf = (stream: SliceTrack | undefined) => members.lastEndedBy(stream, members.endNs.get(call));
  if (awaited === 'stream') return [lastOf(ownStream(track))];
  if (awaited === 'device') return Array.from(threads.values(), ({ tracks }) => lastOf(tracks.stream));
  const mark = source.launchesByCorrelation.first(awaited.recordCorrelation);
  if (mark === NONE) return undefined;
  return [members.lastLaunchedBefore(threads.get(awaited.stream)?.tracks.stream, trace.slices.timeNs.get(mark))];
}
