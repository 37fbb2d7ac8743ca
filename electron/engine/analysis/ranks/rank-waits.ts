import type { Selection } from '../../../protocol/analysis.ts';
import type { RankSummary, RankWait } from '../../../protocol/insights.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { WORLD_SIZE } from '../../dialects/dialect.ts';
import type { LoadedTrace } from '../../load/loaded-trace.ts';
import { itemAt } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Job } from '../../query/job.ts';
import { displayName } from '../../query/names.ts';
import { boundsOf } from '../../query/summary.ts';
import { workIn } from '../devices/device-work.ts';
import { type Device, devicesOf } from '../devices/devices.ts';
import { Group, Listing } from '../groups.ts';
import { type Collective, collectivesOn, matchCollectives } from './collectives.ts';

/** One collective on each device that has it. */
type Meeting = Map<Device, Collective>;

const cache = derived((): { meetings?: Meeting[] } => ({}));

/** Each device's collectives join those of earlier devices, since in a pipeline only neighbours share any. */
async function findMeetings(job: Job, loaded: LoadedTrace): Promise<Meeting[]> {
  const meetingOf = new Map<SliceId, Meeting>();
  const earlier: Collective[][] = [];
  for (const device of devicesOf(loaded.trace)) {
    const own = await collectivesOn(job, loaded, device.streams);
    let alone = own;
    for (const theirs of earlier) {
      if (!alone.length) break;
      const open = theirs.filter(({ slice }) => !meetingOf.get(slice)?.has(device));
      for (const [other, one] of matchCollectives(
        { collectives: open, moveNs: 0 },
        { collectives: alone, moveNs: 0 },
      )) {
        const meeting = meetingOf.get(other.slice);
        if (meeting && !meeting.has(device) && !meetingOf.has(one.slice))
          meetingOf.set(one.slice, meeting.set(device, one));
      }
      alone = alone.filter(({ slice }) => !meetingOf.has(slice));
      await job.takeTurns();
    }
    for (const one of alone) meetingOf.set(one.slice, new Map([[device, one]]));
    earlier.push(own);
  }
  return [...new Set(meetingOf.values())];
}

async function meetingsIn(job: Job, loaded: LoadedTrace, selection: Selection): Promise<Meeting[]> {
  const known = cache(loaded.trace);
  known.meetings ??= await findMeetings(job, loaded);
  const works = selection.step === undefined ? undefined : await workIn(job, loaded.trace, selection);
  const ofStep = works && new Set(works.flatMap(({ ops }) => [...ops]));
  const isIn = ({ slice, startNs, endNs }: Collective) =>
    ofStep ? ofStep.has(slice) : startNs <= selection.endNs && endNs >= selection.startNs;
  return known.meetings.filter((meeting) => [...meeting.values()].some(isIn));
}

/** Every device counts as a rank. One waits from its start of a collective until the last has started it. */
export async function rankWaits(job: Job, loaded: LoadedTrace, selection: Selection) {
  const { trace } = loaded;
  const none = { matched: 0, unmatched: 0, waitNs: 0, transferNs: 0, timesLast: 0, causedWaitNs: 0 };
  const tallies = new Map(devicesOf(trace).map((device) => [device, { name: device.name, ...none }]));
  const tallyOf = (device: Device) => tallies.get(device) as RankWait;
  const rows = (await meetingsIn(job, loaded, selection)).map((meeting) => {
    const members = [...meeting].sort(([, a], [, b]) => a.startNs - b.startNs);
    const [firstDevice, first] = itemAt(members, 0);
    const [lastDevice, last] = itemAt(members, members.length - 1);
    const isMatched = members.length > 1;
    const group = new Group();
    for (const [device, { slice, startNs, endNs }] of members) {
      const waitNs = Math.min(endNs, last.startNs) - startNs;
      group.add(slice, waitNs);
      const tally = tallyOf(device);
      tally[isMatched ? 'matched' : 'unmatched']++;
      tally.waitNs += waitNs;
      tally.transferNs += isMatched ? endNs - startNs - waitNs : 0;
    }
    if (group.totalNs) tallyOf(lastDevice).timesLast++;
    tallyOf(lastDevice).causedWaitNs += group.totalNs;
    group.range = { startNs: first.startNs, endNs: Math.max(first.endNs, last.endNs) };
    const label = trace.labelOf(first.slice);
    const fields = {
      name: label.name,
      startNs: first.startNs - (boundsOf(trace)?.startNs ?? 0),
      ranks: members.length,
      first: firstDevice.name,
      last: isMatched ? lastDevice.name : 'no match',
      waitNs: isMatched ? group.maxNs : undefined,
      transferNs: isMatched ? last.endNs - last.startNs : undefined,
      durationNs: first.endNs - first.startNs,
    };
    return { fields, shortName: displayName(trace, label), group };
  });

  const ranks = [...tallies.values()].filter(({ matched, unmatched }) => matched + unmatched > 0);
  const [slowest] = [...ranks].sort((a, b) => b.causedWaitNs - a.causedWaitNs);
  const matched = rows.filter(({ fields }) => fields.ranks > 1).length;
  const straggler = slowest?.causedWaitNs ? slowest.name : undefined;
  const summary: RankSummary = {
    ranks,
    straggler,
    worldSize: Number(trace.sourcesInOrder[0]?.setUp.get(WORLD_SIZE)) || undefined,
    matched,
    unmatched: rows.length - matched,
  };
  const listing = new Listing(
    [
      ['name', 'Collective', 'name'],
      ['startNs', 'Start', 'time'],
      ['ranks', 'Ranks', 'count'],
      ['first', 'First', 'text'],
      ['last', 'Last', 'text'],
      ['waitNs', 'Longest wait', 'duration'],
      ['transferNs', 'Transfer', 'duration'],
      ['durationNs', 'Duration', 'duration'],
    ],
    rows.sort((a, b) => a.fields.startNs - b.fields.startNs),
  );
  return { summary, listing };
}
