// The scheduler's events become the states of threads. Each core has its own buffer, so they come in no order.
import { STATES, type StateName } from '../../../protocol/samples.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { Float64Column } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { TraceBuilder } from '../builder.ts';
import { SampleWriter } from '../sample-writer.ts';
import type { Tasks } from './tasks.ts';

/** In place of a core. */
const WAKING = -1;

/** Bits of a thread's state when it is switched out. With none of the lower eight, it has only been preempted. */
const [ANY_SLEEP, EXITED] = [0xff, 0x30];

export class Scheduling {
  private readonly timesNs = new Float64Column();
  private readonly cores = new RowList();
  private readonly tids = new RowList();
  private readonly states = new RowList();

  /** `state` is that of the thread which the core ran until then. */
  addSwitch(timeNs: Nanoseconds, core: number, nextTid: number, state: number): void {
    if (!Number.isFinite(timeNs)) return;
    this.timesNs.set(this.cores.length, timeNs);
    this.cores.push(core);
    this.tids.push(nextTid);
    this.states.push(state);
  }

  addWaking(timeNs: Nanoseconds, tid: number): void {
    this.addSwitch(timeNs, WAKING, tid, 0);
  }

  /** A thread's last state has no end, and is left out. */
  *write(builder: TraceBuilder, tasks: Tasks): Generator<undefined> {
    const { timesNs, cores, tids, states } = this;
    const writer = new SampleWriter(builder);
    const [running, latest] = [
      new Map<number, number>(),
      new Map<number, { state?: StateName; sinceNs: Nanoseconds }>(),
    ];
    const enter = (tid: number, state: StateName | undefined, timeNs: Nanoseconds) => {
      const last = latest.get(tid);
      // Thread 0 is each core's idle loop.
      if (tid && last?.state) writer.addState(tasks.thread(tid), last.state, last.sinceNs, timeNs, 0);
      latest.set(tid, { state, sinceNs: timeNs });
    };
    const order = Int32Array.from({ length: cores.length }, (_, row) => row).sort(
      (a, b) => timesNs.get(a) - timesNs.get(b) || a - b,
    );
    for (const row of order) {
      const [timeNs, core, tid, state] = [timesNs.get(row), cores.at(row), tids.at(row), states.at(row)];
      if (core !== WAKING) {
        enter(
          running.get(core) ?? 0,
          state & EXITED ? undefined : state & ANY_SLEEP ? STATES.asleep : STATES.ready,
          timeNs,
        );
        enter(tid, STATES.running, timeNs);
        running.set(core, tid);
      } else if ((latest.get(tid)?.state ?? STATES.asleep) === STATES.asleep) enter(tid, STATES.ready, timeNs);
      if (row % 4096 === 0) yield;
    }
  }
}
