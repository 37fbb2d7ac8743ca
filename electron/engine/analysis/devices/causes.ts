// The op and the input shapes behind each device operation.
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { shapeOf } from '../../dialects/registry.ts';
import { remember } from '../../import/remember.ts';
import { NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { Label } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { kernelCategoryOf } from '../../query/kernel-categories.ts';
import { launchOf, opOf } from '../../query/links.ts';
import { sharedName } from '../../query/names.ts';
import type { Args } from '../../query/slice-args.ts';
import { deriveFromArgs } from '../../query/slice-args.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import type { CapturedCall } from '../work/captured-graphs.ts';
import { type Replays, replayLabels } from '../work/replays.ts';
import type { DeviceWork } from './device-work.ts';
import { visitOps } from './device-work.ts';

export const UNATTRIBUTED = '(unattributed)';

export interface OpAndShape {
  /** Its place among those of one pass. */
  id: number;
  op: string;
  shape: string;
}

const NO_CAUSE: OpAndShape = { id: NONE, op: UNATTRIBUTED, shape: '' };

/** `call` is the same slice for all operations of one call: the op or, in a graph, the call's first operation. */
type VisitCause = (op: SliceId, ns: Nanoseconds, cause: OpAndShape, call: SliceId) => void;

/** Gives equal ops and shapes as the same object. A graph's operations have the ops of its capture, or else their categories. */
export class Causes {
  private readonly known = new Map<string, OpAndShape>();
  private readonly byCapturedCall = new Map<CapturedCall, { replay: SliceId; first: SliceId; cause: OpAndShape }>();

  constructor(
    private readonly loaded: LoadedTrace,
    private readonly replays: Replays,
  ) {}

  async visit(job: Job, work: DeviceWork, visit: VisitCause): Promise<void> {
    const { loaded, replays } = this;
    const { trace } = loaded;
    const [hosts, places] = [new RowList(), new RowList()];
    const hasGraphs = replayLabels(trace).includes(1);
    await visitOps(job, trace, [work], (op) => {
      const launch = hasGraphs ? launchOf(trace, op) : NONE;
      const host = replays.isGraph(launch) ? launch : opOf(trace, op);
      if (host !== NONE && host !== hosts.last()) hosts.push(host);
      places.push(host === NONE ? NONE : hosts.length - 1);
    });
    const causes: OpAndShape[] = new Array(hosts.length);
    const derive = (args: Args) => ({ shape: shapeOf(args), byLabel: new Map<Label, OpAndShape>() });
    await deriveFromArgs(job, loaded, hosts.view(), derive, ({ shape, byLabel }, place) => {
      const label = trace.labelOf(hosts.at(place));
      causes[place] = byLabel.get(label) ?? remember(byLabel, label, () => this.causeOf(sharedName(label), shape));
    });
    let index = 0;
    await visitOps(job, trace, [work], (op, ns) => {
      const place = places.at(index++);
      const host = hosts.at(place);
      if (replays.isGraph(host)) this.visitInGraph(op, ns, host, visit);
      else visit(op, ns, causes[place] ?? NO_CAUSE, host);
    });
  }

  private visitInGraph(op: SliceId, ns: Nanoseconds, replay: SliceId, visit: VisitCause): void {
    const call = this.replays.capturedLaunchOf(op, replay)?.op;
    if (!call) {
      visit(op, ns, this.causeOf(`(in a graph) ${kernelCategoryOf(this.loaded.trace.labelOf(op))}`, ''), op);
      return;
    }
    let last = this.byCapturedCall.get(call);
    if (last?.replay !== replay) {
      last = { replay, first: op, cause: last?.cause ?? this.causeOf(call.facts.name, call.facts.shape) };
      this.byCapturedCall.set(call, last);
    }
    visit(op, ns, last.cause, last.first);
  }

  private causeOf(op: string, shape: string): OpAndShape {
    return remember(this.known, `${op}\n${shape}`, () => ({ id: this.known.size, op, shape }));
  }
}
