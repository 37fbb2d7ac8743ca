// The other files that msprof and torch_npu write, which hold no timeline that can be read.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { NotATrace } from '../../model/trace-error.ts';
import type { InputFile } from '../format.ts';
import { Level } from './names.ts';

export const TORCH_OUTPUT = 'ASCEND_PROFILER_OUTPUT';

const OPEN_TIMELINE = 'open the trace_view.json or msprof_*.json beside it';

/** By the columns that only they have together. */
const TABLES: [title: string, columns: string[]][] = [
  ['kernel_details table, with a row for each kernel', ['Accelerator Core', 'Start Time(us)']],
  ['op_summary table, with a row for each kernel', ['OP Type', 'Task Start Time(us)']],
  ['task_time table, with a row for each task', ['kernel_type', 'task_time(us)']],
  ['op_statistic table', ['OP Type', 'Core Type', 'Total Time(us)']],
  ['api_statistic table', ['Level', 'API Name', 'Time(us)']],
  ['operator_details table', ['Host Self Duration(us)', 'Device Self Duration(us)']],
  ['step_trace_time table', ['Computing', 'Communication(Not Overlapped)']],
  ['operator_memory table', ['Size(KB)', 'Allocation Time(us)']],
  ['table of memory use', ['Component', 'Timestamp(us)']],
  ['l2_cache table', ['Task Id', 'Hit Rate', 'Victim Rate']],
];

const ANALYSIS_DATABASE = /ASCEND_PROFILER_OUTPUT[/\\]analysis\.db$/;
const IN_CAPTURE = /[/\\]PROF_\w+[/\\](host|device_\d+|mindstudio_profiler_log)[/\\](?!timeline[/\\])/;

const isHostRecord = (head: Buffer) =>
  head.length >= 40 && head.readUInt16LE(0) === 0x5a5a && Object.values<number>(Level).includes(head.readUInt16LE(2));

export function refuseRelative(file: InputFile): void {
  const what = describe(file);
  if (what) throw new NotATrace(`it is ${what}`);
}

function describe({ path, head }: InputFile): string | undefined {
  const text = head.toString('latin1', 0, 2048);
  const header = /^[^[{\n]*/.exec(text)?.[0] ?? '';
  const table = TABLES.find(([, columns]) => columns.every((column) => header.includes(column)));
  if (table) return `an Ascend ${table[0]}, not a timeline; ${OPEN_TIMELINE}`;
  if (ANALYSIS_DATABASE.test(path)) return 'an Ascend database of summaries; open the ascend_*.db beside it';
  if (isHostRecord(head) || IN_CAPTURE.test(resolve(path)))
    return 'one file of a raw Ascend capture; open the PROF folder that holds it';

  const folder = dirname(resolve(path));
  if (basename(folder) === 'FRAMEWORK' && /^(torch|mindspore)\./.test(basename(path)))
    return 'raw framework data of an Ascend profiler; torch_npu.profiler.profiler.analyse() turns its run into trace_view.json';
  if (basename(folder) === 'logs' && ['FRAMEWORK', TORCH_OUTPUT].some((name) => existsSync(join(folder, '..', name))))
    return 'a log of torch_npu’s profiler';
  if (basename(folder) === TORCH_OUTPUT && !/\.(json|gz|db)$/.test(path))
    return `a summary from an Ascend profiler, not a timeline; ${OPEN_TIMELINE}`;
  return undefined;
}
