import { itemAt } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { findSkew } from './clock-skew.ts';
import { type Collective, matchCollectives, Neighbours, PartnerIndex } from './collectives.ts';
import { type Party, partiesOf } from './parties.ts';
import { findStages } from './stages.ts';

/** One collective on each rank that has it. */
export type Meeting = Map<Party, Collective>;

export interface Meetings {
  meetings: Meeting[];
  /** See `findStages`. */
  stages: Map<Party, number>;
  /** The meetings whose waits are a pipeline's bubbles: a send with its receive, and a collective across stages. */
  bubbles: Set<Meeting>;
  /** A rank whose collectives would pair far better if its clock were moved. */
  astray?: { party: Party; offsetNs: number };
}

/** A search for a better offset is slow, and one rank that is astray is enough to tell. */
const MAX_SEARCHES = 4;

const cache = derived((): { known?: Meetings } => ({}));

export async function meetingsOf(job: Job, loaded: LoadedTrace): Promise<Meetings> {
  const kept = cache(loaded.trace);
  kept.known ??= await findMeetings(job, loaded);
  return kept.known;
}

const MIN_PASS_TOLERANCE_NS = 50_000;

/** A stage waits in its receives most of the time, so an overlap alone does not pair a send with a receive. */
const endTogether = (a: Collective, b: Collective) =>
  Math.abs(a.endNs - b.endNs) <=
  Math.max(MIN_PASS_TOLERANCE_NS, Math.min(a.endNs - a.startNs, b.endNs - b.startNs) / 2);

/** Gathers the collectives of one party after another into meetings. */
class Gathering {
  readonly meetings: Meeting[] = [];
  private readonly byKey = new Map<string, Meeting>();
  private readonly earlier = new PartnerIndex<Party>();
  private readonly neighbours = new Neighbours<Party>();
  /** For each earlier party, the meeting of each of its collectives. */
  private readonly meetingsOf = new Map<Party, Meeting[]>();

  /** Gives the party's collectives that found no meeting, and so began one each. */
  async add(job: Job, party: Party): Promise<Collective[]> {
    const { byKey } = this;
    const own = party.collectives;
    const found = own.map(({ key }) => (key === undefined ? undefined : byKey.get(key)));
    const passed = own.filter(({ isPassedOn }) => isPassedOn);
    const others = own.filter(({ isPassedOn }, at) => !isPassedOn && !found[at]);
    const byOverlap = new Map([
      ...(await this.matchOverlaps(job, others, others.length ? this.earlier.partnersOf(others) : [])),
      ...(await this.matchOverlaps(job, passed, this.neighbours.before(passed))),
    ]);
    const alone: Collective[] = [];
    const meetings = own.map((one, at) => {
      let meeting = found[at] ?? byOverlap.get(one);
      if (!meeting) {
        meeting = new Map();
        this.meetings.push(meeting);
        alone.push(one);
      }
      if (one.key !== undefined && !found[at]) byKey.set(one.key, meeting);
      return meeting.set(party, one);
    });
    this.meetingsOf.set(party, meetings);
    this.earlier.add(party, own);
    this.neighbours.add(party, passed);
    return alone;
  }

  private async matchOverlaps(
    job: Job,
    collectives: Collective[],
    partners: Party[],
  ): Promise<Map<Collective, Meeting>> {
    const matched = new Map<Collective, Meeting>();
    const taken = new Set<Meeting>();
    let alone = collectives;
    for (const partner of partners) {
      const groups = new Set(alone.map(({ group }) => group));
      const open = new Map<Collective, Meeting>();
      this.meetingsOf.get(partner)?.forEach((meeting, at) => {
        const other = itemAt(partner.collectives, at);
        const isOfGroup = other.group === undefined || groups.has(undefined) || groups.has(other.group);
        // A send has one receive.
        if (isOfGroup && !taken.has(meeting) && !(other.isPassedOn && meeting.size > 1)) open.set(other, meeting);
      });
      const pairs = matchCollectives({ collectives: [...open.keys()], moveNs: 0 }, { collectives: alone, moveNs: 0 });
      for (const [other, one] of pairs) {
        if (one.isPassedOn && !endTogether(one, other)) continue;
        const meeting = open.get(other) as Meeting;
        taken.add(meeting);
        matched.set(one, meeting);
      }
      alone = alone.filter((one) => !matched.has(one));
      if (!alone.length) break;
      await job.takeTurns();
    }
    return matched;
  }
}

async function findMeetings(job: Job, loaded: LoadedTrace): Promise<Meetings> {
  const parties = await partiesOf(job, loaded);
  const gathering = new Gathering();
  let astray: Meetings['astray'];
  let searches = 0;
  for (const party of parties) {
    const [first, own] = [itemAt(parties, 0), party.collectives];
    const alone = await gathering.add(job, party);
    const isMostlyAlone =
      2 * alone.filter(({ key, isPassedOn }) => key === undefined && !isPassedOn).length > own.length;
    if (isMostlyAlone && !astray && first.process.run !== party.process.run && searches++ < MAX_SEARCHES) {
      const skew = findSkew({ collectives: first.collectives, moveNs: 0 }, { collectives: own, moveNs: 0 });
      if (skew && skew.matched > 2 * (own.length - alone.length)) astray = { party, offsetNs: skew.offsetNs };
    }
    await job.takeTurns();
  }
  const { meetings } = gathering;
  const stages = findStages(parties);
  return { meetings, stages, bubbles: new Set(meetings.filter((meeting) => isBubble(meeting, stages))), astray };
}

function isBubble(meeting: Meeting, stages: Map<Party, number>): boolean {
  let stage: number | undefined;
  for (const [party, { isPassedOn }] of meeting) {
    stage ??= stages.get(party);
    if (isPassedOn || stage !== stages.get(party)) return true;
  }
  return false;
}
