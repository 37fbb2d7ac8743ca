import type { NameId } from '../../../protocol/analysis.ts';
import { isApiCall, Role } from '../../../protocol/roles.ts';
import { countOf, type Nanoseconds, type SliceId } from '../../../protocol/units.ts';
import type { Idiom } from '../../dialects/dialect.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { comparableNameIds } from '../../query/names.ts';
import { alongStack } from '../devices/along-stack.ts';
import type { WaitVisitor } from '../devices/host-waits.ts';
import { Group, Groups } from '../groups.ts';
import { type FactorOf, withTwins } from '../predict/edits.ts';
import { explainsNothing, GapSamples } from '../samples/gap-samples.ts';
import { type OwnFunction, OwnFunctions } from '../samples/own-functions.ts';
import { type Candidate, nameIn, time, timeAndShare } from './finding.ts';
import type { Episode } from './idioms.ts';
import { describeMeanwhile } from './meanwhile.ts';

/** More could not make the list. */
const MAX_CULPRITS = 5;

const isOp = (role = Role.Other) => role === Role.FrameworkOp || isApiCall(role);

/**
 * Sorts one device's waits by what to name for each: an idiom, else the outermost op or call, else the innermost
 * annotation, else the innermost slice. Python frames are named only where nothing else is around them but the step.
 * Samples name the user's own function where no slice does.
 */
export class HostCulprits {
  private readonly byName = new Groups<NameId>();
  private readonly byIdiom = new Map<Idiom, { all: Group; byName: Groups<NameId>; episodesNs: Map<Episode, number> }>();
  private readonly names: Int32Array;
  /** For each culprit's name, the time of the calls and Python frames inside it. */
  private readonly innerNs = new Map<NameId, Map<NameId, Nanoseconds>>();
  /** The calls inside other culprits. One such as cudaFree can cost more than any op that makes it. */
  private readonly byCall = new Groups<NameId>();
  private readonly culpritOf: (slice: SliceId) => SliceId;
  /** By the name of the culprit that leaves them unexplained, or NONE. */
  private readonly gaps: GapSamples<NameId>;
  private readonly nextEpisodes = new Map<Episode[], number>();

  constructor(
    private readonly trace: Trace,
    private readonly episodes: Map<number, Episode[]>,
  ) {
    this.names = comparableNameIds(trace);
    this.gaps = new GapSamples(trace);
    this.culpritOf = alongStack(trace, (outer, slice) => {
      const around = outer === NONE ? Role.Other : trace.labelOf(outer).role;
      const isFrame = trace.labelOf(slice).role === Role.PythonFunction;
      return isOp(around) || (around === Role.Annotation && isFrame) ? outer : slice;
    });
  }

  readonly add: WaitVisitor = (slice, startNs, endNs, launch) => {
    if (slice === NONE) this.gaps.add(NONE, this.trace.trackOf(launch), startNs, endNs);
    if (slice === NONE) return this.byName.of(NONE).addDuring(launch, startNs, endNs);
    const culprit = this.culpritOf(slice);
    const name = this.names[this.trace.slices.label.get(culprit)] ?? 0;
    const episode = this.episodes.size ? this.episodeAt(slice, startNs) : undefined;
    if (explainsNothing(this.trace, slice)) this.gaps.add(name, this.trace.trackOf(slice), startNs, endNs);
    if (!episode && culprit !== slice) this.addInner(name, slice, startNs, endNs);
    if (!episode) return this.byName.of(name).addDuring(culprit, startNs, endNs);
    const sums = this.byIdiom.get(episode.idiom) ?? { all: new Group(), byName: new Groups(), episodesNs: new Map() };
    this.byIdiom.set(episode.idiom, sums);
    sums.all.add(culprit, endNs - startNs);
    sums.byName.of(name).add(culprit, endNs - startNs);
    sums.episodesNs.set(episode, (sums.episodesNs.get(episode) ?? 0) + endNs - startNs);
  };

  candidates(device: string, spanNs: Nanoseconds): Candidate[] {
    const { slices } = this.trace;
    const waits = (ns: Nanoseconds) => `${device} waits ${timeAndShare(ns, spanNs)} for the host`;
    const idioms = Array.from(this.byIdiom, ([{ title, advice }, { all, byName, episodesNs }]): Candidate => {
      const [[name, most] = [NONE, all]] = byName.largestFirst;
      const [[worst] = []] = [...episodesNs].sort(([, a], [, b]) => b - a);
      const inWorst = [...most.members].filter(
        (slice) => slices.endNs(slice) <= (worst?.endNs ?? 0) && slices.timeNs.get(slice) >= (worst?.startNs ?? 0),
      );
      all.largest = inWorst.sort((a, b) => slices.durNs.get(b) - slices.durNs.get(a))[0] ?? most.largest;
      all.range = worst && { startNs: worst.startNs, endNs: worst.endNs };
      const text = `${waits(all.totalNs)} during ${title}, of which ${time(most.totalNs)} in ${this.nameOf(name)}.`;
      // The annotation around an idiom lasts far longer than the idiom.
      const ops = () => all.members.filter((slice) => isOp(this.trace.labelOf(slice).role));
      const remedy = { assumes: 'without it', edit: () => ({ factorOf: this.scalingCulprits(ops(), 0) }) };
      return {
        kind: 'waiting-for-host',
        subject: title,
        timeNs: all.totalNs,
        text,
        advice,
        remedy,
        evidence: () => all,
      };
    });
    const largest = this.byName.largestFirst.slice(0, MAX_CULPRITS);
    const [call] = this.byCall.largestFirst;
    const inOne = (name: NameId) => Math.max(...largest.map(([culprit]) => this.innerNs.get(culprit)?.get(name) ?? 0));
    // A call that nearly only one culprit makes is told with that culprit.
    if (call && call[1].totalNs > Math.max(largest[0]?.[1].totalNs ?? 0, 1.25 * inOne(call[0]))) largest.unshift(call);
    const named = largest.flatMap(([name, group]): Candidate[] => {
      const sampled = this.functionsIn(name);
      if (name === NONE && sampled.length)
        return sampled.slice(0, MAX_CULPRITS).map(({ name: func, frames, place, detail }) => {
          const text = `${waits(frames.totalNs)} in ${place}${detail}.`;
          return {
            kind: 'waiting-for-host',
            subject: String(func),
            timeNs: frames.totalNs,
            text,
            evidence: () => frames,
          };
        });
      const [most] = sampled.filter(({ frames }) => 2 * frames.totalNs > group.totalNs);
      const role = this.trace.labels[name]?.role;
      // An op's example is the op itself, not one of the pieces between its children.
      if (isOp(role)) group.range = undefined;
      const where = isOp(role)
        ? `${role === Role.BlockingCall ? 'to return from' : 'in'} ${countOf(new Set(group.members).size, 'call')} of ${this.nameOf(name)}`
        : role === undefined
          ? 'while the launching thread is in no recorded slice'
          : `in ${this.nameOf(name)}, outside any op or call`;
      const remedy = {
        // The whole calls shrink, though the device waits for only a part of them.
        assumes: isOp(role) ? 'if those calls took half as long' : 'if that host code took half as long',
        edit: () => ({ factorOf: this.scalingCulprits(name === NONE ? undefined : group.members, 0.5) }),
      };
      const meanwhile = name === NONE && group.range ? describeMeanwhile(this.trace, group.largest, group.range) : '';
      const text = `${waits(group.totalNs)} ${where}${most ? `, mostly in ${most.place}` : this.describeInner(name, group.totalNs)}.${meanwhile}`;
      return [
        { kind: 'waiting-for-host', subject: String(name), timeNs: group.totalNs, text, remedy, evidence: () => group },
      ];
    });
    return [...idioms, ...named];
  }

  /** Scales the time that is charged to these culprits or, without any, the time in no slice. */
  private scalingCulprits(culprits: Int32Array | undefined, factor: number): FactorOf {
    const isWanted = culprits ? withTwins(this.trace, culprits) : (slice: SliceId) => slice === NONE;
    return (slice) => (isWanted(this.culpritOf(slice)) ? factor : undefined);
  }

  /** What the samples in a culprit's gaps say, if they explain over half of its time. */
  private functionsIn(culprit: NameId): OwnFunction[] {
    const functions = new OwnFunctions(this.trace);
    for (const [sample, ns] of this.gaps.sharesOf(culprit)) functions.add(sample, ns);
    const explainedNs = functions.largestFirst.reduce((sum, { frames }) => sum + frames.totalNs, 0);
    return 2 * explainedNs > (this.byName.get(culprit)?.totalNs ?? 0) ? functions.largestFirst : [];
  }

  private addInner(culprit: NameId, slice: SliceId, startNs: Nanoseconds, endNs: Nanoseconds): void {
    const { role, id } = this.trace.labelOf(slice);
    if (role !== Role.PythonFunction && !isApiCall(role)) return;
    const name = this.names[id] ?? 0;
    const times = this.innerNs.get(culprit) ?? new Map<NameId, Nanoseconds>();
    this.innerNs.set(culprit, times.set(name, (times.get(name) ?? 0) + endNs - startNs));
    if (isApiCall(role)) this.byCall.of(name).add(slice, endNs - startNs);
  }

  private describeInner(culprit: NameId, allNs: Nanoseconds): string {
    const [inner] = [...(this.innerNs.get(culprit) ?? [])].find(([, ns]) => 2 * ns > allNs) ?? [];
    return inner === undefined ? '' : `, mostly in ${this.nameOf(inner)}`;
  }

  private nameOf(name: NameId): string {
    const label = this.trace.labels[name];
    return label ? nameIn(this.trace, label) : '';
  }

  /** Waits come in time order, and are cut where slices start and end, as episodes are. */
  private episodeAt(slice: SliceId, timeNs: Nanoseconds): Episode | undefined {
    const episodes = this.episodes.get(this.trace.slices.track.get(slice));
    if (!episodes) return undefined;
    let next = this.nextEpisodes.get(episodes) ?? 0;
    while ((episodes[next]?.endNs ?? Number.NaN) <= timeNs) this.nextEpisodes.set(episodes, ++next);
    const episode = episodes[next];
    return episode && episode.startNs <= timeNs ? episode : undefined;
  }
}
