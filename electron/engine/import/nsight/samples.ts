// Samples of stacks, the scheduler's switches, and the samples of a GPU's metrics.
import { STATES, type StateName } from '../../../protocol/samples.ts';
import type { Thread } from '../../model/tracks.ts';
import { remember } from '../remember.ts';
import { SampleCollector } from '../sample-collector.ts';
import { SampleWriter } from '../sample-writer.ts';
import type { Cell } from '../sqlite/rows.ts';
import { type EventTable, eventTable, textOf } from '../sqlite/schema.ts';
import { StackTree } from '../stack-tree.ts';
import type { Session } from './session.ts';

/** Values of ENUM_SAMPLING_THREAD_STATE. A thread that is switched out while running has been preempted. */
const [UNKNOWN, RUNNING, TERMINATED] = [0, 1, 5];

/** These stand where the unwinding has stopped. */
const NOTE = /^\[(Broken backtraces|Max depth)\]$/;

export function sampleTable(session: Session): EventTable {
  const { database, writer, strings } = session;
  const collector = new SampleCollector(writer.builder, 'file');
  const chains = database.rows('SAMPLING_CALLCHAINS', ['symbol', 'module', 'specialEntry', 'stackDepth']).by('id');
  const tree = new StackTree<string>(collector.writer, (frame) => {
    const [symbol = '', module = ''] = frame.split(' ').map((id) => strings(Number(id)) ?? '');
    return [symbol.startsWith('0x') ? `(${module.split('/').at(-1)})` : symbol, module];
  });
  return eventTable({
    rows: database.rows('COMPOSITE_EVENTS', ['id', 'start', 'globalTid', 'cpuCycles']),
    add({ id, start, globalTid, cpuCycles }) {
      // The other rows are backtraces that a switch has triggered, and stand for no time.
      if (!cpuCycles) return;
      const frames = [...chains.all(id)]
        .filter(({ specialEntry, symbol }) => !specialEntry && !NOTE.test(strings(symbol) ?? ''))
        .sort((a, b) => Number(b.stackDepth) - Number(a.stackDepth));
      const stack = tree.find(frames.map(({ symbol, module }) => `${symbol} ${module}`));
      collector.add(session.thread(globalTid), {
        startNs: writer.timeOf(start),
        weightNs: 0,
        stack,
        position: writer.position,
      });
    },
    finish: () => collector.write(),
  });
}

export function switchTable(session: Session): EventTable {
  const { database, writer } = session;
  const states = new SampleWriter(writer.builder);
  const latest = new Map<Thread, { state?: StateName; sinceNs: number }>();
  return eventTable({
    rows: database.rows('SCHED_EVENTS', ['start', 'isSchedIn', 'globalTid', 'threadState']),
    add({ start, isSchedIn, globalTid, threadState }) {
      const [thread, timeNs] = [session.thread(globalTid), writer.timeOf(start)];
      const { state, sinceNs = 0 } = latest.get(thread) ?? {};
      if (state) states.addState(thread, state, sinceNs, timeNs, writer.position);
      const after =
        threadState === RUNNING
          ? STATES.ready
          : threadState === TERMINATED
            ? undefined
            : (threadState ?? UNKNOWN) === UNKNOWN
              ? STATES.off
              : STATES.asleep;
      latest.set(thread, { state: isSchedIn ? STATES.running : after, sinceNs: timeNs });
    },
  });
}

export function metricTable({ database, writer }: Session): EventTable {
  const names = new Map<Cell, Map<Cell, string>>();
  for (const { typeId, metricId, metricName } of database.rows('TARGET_INFO_GPU_METRICS', [
    'typeId',
    'metricId',
    'metricName',
  ]))
    remember(names, typeId, () => new Map()).set(metricId, textOf(metricName));
  return eventTable({
    rows: database.rows('GPU_METRICS', ['timestamp', 'typeId', 'metricId', 'value']),
    add({ timestamp, typeId, metricId, value }) {
      // The lowest byte is the GPU as the machine numbers it, which need not be CUDA's number.
      const gpu = /^\d+$/.test(String(typeId)) ? BigInt(String(typeId)) & 0xffn : 0;
      const process = writer.builder.process(`metrics of GPU ${gpu}`);
      process.name ||= `Metrics of GPU ${gpu}`;
      writer.sample(
        process,
        writer.required(names.get(typeId)?.get(metricId)) ?? `Metric ${metricId}`,
        timestamp,
        value,
      );
    },
  });
}
