import type { Selection } from '../../protocol/analysis.ts';
import type { StepChoice } from '../../protocol/comparison.ts';
import type { Evidence, StackKind } from '../../protocol/insights.ts';
import type { Change } from '../../protocol/prediction.ts';
import { itemAt } from '../model/columns.ts';
import { Unanswerable } from '../model/trace-error.ts';
import { type Job, SharedResult } from '../query/job.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import type { SharedWork } from './analysis.ts';
import { entriesAt } from './compare/compare.ts';
import { comparedFigures } from './compare/figures.ts';
import { profileOf } from './compare/profile.ts';
import { findCriticalPath } from './critical-path/critical-path.ts';
import { slicesOnPath } from './critical-path/path-listing.ts';
import { slicesOfPart } from './devices/breakdown.ts';
import { workIn } from './devices/device-work.ts';
import { deviceTimeStacks, idleStacks, opsUnder, slicesWaitedFor } from './devices/stacks.ts';
import { assess } from './findings/assess.ts';
import { Group, Listing } from './groups.ts';
import type { FactorOf } from './predict/edits.ts';
import { scalingThese } from './predict/edits.ts';
import type { ReplayModel } from './predict/model.ts';
import { describeOutcome, predict } from './predict/predict.ts';
import { predictedRows } from './predict/predicted-rows.ts';
import { describeMiss, editsOf } from './predict/targets.ts';
import { trustedModel } from './predict/trusted-model.ts';
import { analysisNamed } from './registry.ts';
import { sampledTree } from './samples/functions.ts';

/** The analyses of one trace. Each keeps its last result, so that the slices behind a figure are at hand. */
export class Insights {
  private readonly results = new Map<unknown, { input: string; result: SharedResult<unknown> }>();

  constructor(
    private readonly loaded: LoadedTrace,
    private readonly showsBoilerplate = false,
  ) {}

  /** For when times have changed. A recording that only grows keeps its results, so that they hold still. */
  forget(only?: string): void {
    if (only) this.results.delete(only);
    else this.results.clear();
  }

  shared<Value>(job: Job, work: SharedWork<Value>, selection: Selection): Promise<Value> {
    return this.kept(job, work, selection, () => work(job, this.loaded, selection));
  }

  profile(job: Job, steps?: StepChoice) {
    return this.kept(job, 'profile', [this.loaded.trace.generation, steps], async () => {
      const { profile, measured, window } = await profileOf(job, this.loaded, steps);
      const figures = await comparedFigures((name) => this.listing(job, name, window));
      return { profile: { ...profile, figures }, measured };
    });
  }

  stacks(job: Job, of: Exclude<StackKind, 'self-time'>, selection: Selection, showsBoilerplate = false) {
    const { trace } = this.loaded;
    if (of === 'cpu-samples' || of === 'all-samples')
      return this.kept(job, of, [selection, showsBoilerplate], () =>
        sampledTree(job, trace, selection, of === 'all-samples', showsBoilerplate),
      );
    const build = of === 'idle' ? idleStacks : deviceTimeStacks;
    return this.kept(job, of, selection, async () => build(job, trace, await workIn(job, trace, selection)));
  }

  /** Throws an Unanswerable where the trace does not bear a prediction out. */
  async predict(job: Job, selection: Selection, changes: Change[]) {
    const model = await this.shared(job, trustedModel, selection);
    const edits = await editsOf(job, model, changes, (evidence) => this.timeBehind(job, model, evidence));
    const outcome = predict(model, edits);
    const missed = changes.find((_, at) => !outcome.meant[at]);
    if (missed) throw new Unanswerable(describeMiss(missed));
    return { prediction: describeOutcome(model, outcome), draw: () => predictedRows(model, outcome) };
  }

  /** The time that a finding's own remedy changes, or else that of the slices behind a figure. */
  private async timeBehind(job: Job, model: ReplayModel, evidence: Evidence): Promise<FactorOf> {
    const finding =
      evidence.kind === 'finding' && (await this.shared(job, assess, evidence.selection)).told[evidence.index];
    const edit = finding ? await finding.remedy?.edit(model) : undefined;
    if (edit) return (slice, mark, ns) => (edit.factorOf(slice, mark, ns) === undefined ? undefined : 1);
    return scalingThese(this.loaded.trace, (await this.slicesBehind(job, evidence)).members, 1);
  }

  listing(job: Job, name: string, selection: Selection): Promise<Listing> {
    const { loaded, showsBoilerplate } = this;
    const { columns, rows, preface } = analysisNamed(name);
    const shared = <Value>(work: SharedWork<Value>) => this.shared(job, work, selection);
    return this.kept(job, name, selection, async () => {
      const shown = columns.filter(([, title]) => title);
      const question = { job, loaded, trace: loaded.trace, selection, showsBoilerplate, shared };
      const found = await rows(question);
      return new Listing(shown, found, await preface?.(question, found));
    });
  }

  async slicesBehind(job: Job, evidence: Evidence): Promise<Group> {
    const { trace } = this.loaded;
    switch (evidence.kind) {
      case 'part': {
        const work = (await workIn(job, trace, evidence.selection)).find(({ device }) => device.id === evidence.device);
        return work ? slicesOfPart(job, trace, work, evidence.part) : new Group();
      }
      case 'finding':
        return (await this.shared(job, assess, evidence.selection)).told[evidence.index]?.evidence?.() ?? new Group();
      case 'row': {
        const { rows, columns } = await this.listing(job, evidence.analysis, evidence.selection);
        const { group, findGroup, groupsByField } = rows[evidence.key] ?? {};
        return groupsByField?.[columns[evidence.column ?? 0]?.[0] ?? ''] ?? group ?? findGroup?.() ?? new Group();
      }
      case 'stack': {
        const find = evidence.of === 'idle' ? slicesWaitedFor : opsUnder;
        return find(job, trace, await workIn(job, trace, evidence.selection), evidence.path);
      }
      case 'critical-path':
        return slicesOnPath(trace, await this.shared(job, findCriticalPath, evidence.selection), evidence.part);
      case 'change': {
        const { measured } = await this.profile(job, evidence.steps);
        const { measure, slicesOf } = measured.find((one) => one.measure.unit === evidence.unit) ?? itemAt(measured, 0);
        const all = new Group();
        for (const entry of entriesAt(measure, evidence.path, evidence.byPhase)) all.merge(await slicesOf(job, entry));
        return all;
      }
    }
  }

  private kept<Value>(job: Job, name: unknown, question: unknown, compute: () => Promise<Value>): Promise<Value> {
    const input = JSON.stringify(question);
    const last = this.results.get(name);
    const result = last?.input === input ? last.result : new SharedResult();
    this.results.set(name, { input, result });
    return result.get(job, compute) as Promise<Value>;
  }
}
