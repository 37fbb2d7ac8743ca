import type { Selection } from '../../protocol/analysis.ts';
import type { Progress } from '../../protocol/engine.ts';
import { isApiCall, Role } from '../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { type ArgsReader, argJson } from '../import/args-reader.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { FlowFlag, UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { Process, Thread } from '../model/tracks.ts';
import { isDeviceWork, launchOf } from '../query/links.ts';
import { summarize } from '../query/summary.ts';
import { selectRecords } from './subset.ts';

const PIECE_LENGTH = 1 << 18;

const text = JSON.stringify;

/** Tools for PyTorch's traces know API calls by this category, whatever the runtime. */
const CALL_CATEGORY = 'cuda_runtime';

/** Streams a trace that did not come from Chrome JSON as such, in PyTorch's convention. */
export async function* tablesJson(
  trace: Trace,
  readArgs: ArgsReader,
  selection?: Selection,
  onProgress?: (progress: Progress) => void,
): AsyncGenerator<string> {
  const subset = selection && selectRecords(trace, selection);
  const isKept = (record: number) => subset?.kept.has(record) ?? true;
  const { slices } = trace;
  let piece = `${opening(trace)}"traceEvents":[`;
  let events = 0;
  const add = (event: string) => {
    piece += `${events++ ? ',' : ''}\n{${event}}`;
  };

  for (const event of names(trace)) add(event);
  for (let slice = 0; slice < slices.length; slice++) {
    if (!isKept(slices.record.get(slice))) continue;
    const args = Array.from(await readArgs(slice), ([key, value]) => `${text(key)}:${argJson(value)}`);
    for (const event of sliceEvents(trace, slice, args.join(','), isKept)) add(event);
    if (piece.length < PIECE_LENGTH) continue;
    onProgress?.({ stage: 'exporting', fraction: slice / slices.length, events });
    yield piece;
    piece = '';
  }
  for (const more of [samples(trace, isKept), flows(trace, isKept), lifetimes(subset?.threads ?? trace.threads)]) {
    for (const event of more) {
      add(event);
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = '';
    }
  }
  yield `${piece}\n]\n}\n`;
}

function opening(trace: Trace): string {
  const devices = trace.processes.flatMap(({ pid, deviceName }) => (deviceName ? { id: +pid, name: deviceName } : []));
  const problems = Object.fromEntries(summarize(trace).problems.map(({ kind, count }) => [kind, count]));
  return `{
"schemaVersion":1,
"displayTimeUnit":"ms",
"baseTimeNanoseconds":${trace.originNs},
"deviceProperties":${text(devices)},
"sourceProblems":${text(problems)},
`;
}

function microseconds(ns: Nanoseconds): string {
  if (ns < 0) return `-${microseconds(-ns)}`;
  const fraction = ns % 1000;
  return `${(ns - fraction) / 1000}.${String(fraction).padStart(3, '0')}`;
}

const inProcess = ({ pid }: Process) => `"pid":${pid},"tid":${pid}`;
const onThread = ({ process, tid }: Thread) => `"pid":${process.pid},"tid":${tid}`;
const metadata = (name: string, place: string, args: string) => `"ph":"M","name":"${name}",${place},"args":{${args}}`;

function* names({ processes, threads }: Trace): Generator<string> {
  for (const process of processes) {
    const place = inProcess(process);
    if (process.name) yield metadata('process_name', place, `"name":${text(process.name)}`);
    for (const label of process.labels) yield metadata('process_labels', place, `"labels":${text(label)}`);
  }
  for (const thread of threads) {
    yield metadata('thread_name', onThread(thread), `"name":${text(thread.name)}`);
    yield metadata('thread_sort_index', onThread(thread), `"sort_index":${thread.sortIndex ?? 0}`);
  }
}

function sliceEvents(trace: Trace, slice: SliceId, args: string, isKept: (record: number) => boolean): string[] {
  const { slices } = trace;
  const { name, category, role } = trace.labelOf(slice);
  const { owner, process } = trace.trackOf(slice);
  const [startNs, durNs] = [slices.timeNs.get(slice), slices.durNs.get(slice)];
  const label = `"cat":${text(isApiCall(role) ? CALL_CATEGORY : category)},"name":${text(name)}`;
  const rest = `"ts":${microseconds(startNs)}${args && `,"args":{${args}}`}`;
  if (typeof owner === 'string') {
    const shared = `${label},${inProcess(process)},"id":${slice}`;
    const end = durNs === UNFINISHED ? [] : [`"ph":"e",${shared},"ts":${microseconds(startNs + durNs)}`];
    return [`"ph":"b",${shared},${rest}`, ...end];
  }

  const length =
    role === Role.Instant ? '"i","s":"t"' : durNs === UNFINISHED ? '"B"' : `"X","dur":${microseconds(durNs)}`;
  const events = [`"ph":${length},${label},${onThread(owner)},${rest}`];
  const launch = isDeviceWork(role) ? launchOf(trace, slice) : NONE;
  if (launch === NONE || !isKept(slices.record.get(launch))) return events;
  const id = slices.correlation.get(slice);
  const caller = trace.trackOf(launch).owner as Thread;
  return [
    ...events,
    flow('ac2g', id, true, caller, slices.timeNs.get(launch)),
    flow('ac2g', id, false, owner, startNs),
  ];
}

function flow(category: string, id: number, leaves: boolean, thread: Thread, timeNs: Nanoseconds): string {
  const label = `"cat":${text(category)},"name":${text(category)}`;
  return `"ph":${leaves ? '"s"' : '"f","bp":"e"'},${label},"id":${id},${onThread(thread)},"ts":${microseconds(timeNs)}`;
}

function* samples(trace: Trace, isKept: (record: number) => boolean): Generator<string> {
  const { timeNs, value, record } = trace.samples;
  for (const { kind, owner, process, order } of trace.tracks) {
    for (const sample of kind === 'counter' ? order.sorted.view() : []) {
      if (!isKept(record.get(sample))) continue;
      const when = microseconds(timeNs.get(sample));
      yield `"ph":"C","name":${text(owner)},${inProcess(process)},"ts":${when},"args":{"value":${value.get(sample)}}`;
    }
  }
}

function* flows({ flows, flowScopes, threads }: Trace, isKept: (record: number) => boolean): Generator<string> {
  const categories = [...flowScopes.keys()];
  for (let point = 0; point < flows.length; point++) {
    if (!isKept(flows.record.get(point))) continue;
    const [category, thread] = [itemAt(categories, flows.scope(point)), itemAt(threads, flows.thread.get(point))];
    yield flow(category, flows.id.get(point), flows.has(point, FlowFlag.Leaves), thread, flows.timeNs.get(point));
  }
}

function* lifetimes(threads: Iterable<Thread>): Generator<string> {
  for (const thread of threads) {
    if (!thread.life || !Number.isFinite(thread.life.endNs)) continue;
    const { startNs, endNs, systemId, index, sequence, handle } = thread.life;
    const ids = `"system id":${systemId},"index":${index},"sequence":${sequence},"handle":${text(handle)}`;
    yield metadata(
      'thread_lifetime',
      onThread(thread),
      `"start":${microseconds(startNs)},"end":${microseconds(endNs)},${ids}`,
    );
  }
}
