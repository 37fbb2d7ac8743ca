// Tables that people take for traces.

const ROCPROFV3 =
  'Open the kernel_trace.csv, results.json or results.db of the same run; rocprofv3 writes them with --kernel-trace or --sys-trace';
const ROCPROF = 'Open the results.json of the same run; rocprof writes it with --hip-trace or --sys-trace';
const NSIGHT =
  'it is a report of `nsys stats`, not a trace. Open the .sqlite file beside it, or make one with `nsys export --type sqlite REPORT.nsys-rep`';

/** A pattern for each column that one must have. The first that fits is taken. */
const SUMMARIES: [columns: RegExp[], message: string][] = [
  [
    [/^name$/, /^calls$/, /^(totaldurationns|duration_\(\w+\))$/, /^min(ns|_\(\w+\))$/],
    `it holds rocprofv3’s statistics, which are totals without times. ${ROCPROFV3}`,
  ],
  [
    [/^name$/, /^calls$/, /^totaldurationns$/],
    `it holds rocprof’s statistics, which are totals without times. ${ROCPROF}`,
  ],
  [[/^index$/, /^kernelname$/], `it is rocprof’s table of kernels and counters, not its trace. ${ROCPROF}`],
  [
    [/^dispatch_id$/, /^gpu_id$/, /^kernel_name$/],
    'it is a table of kernels and counters from rocprofv2 or ROCm Compute Profiler. Trace the program with `rocprofv3 --sys-trace`',
  ],
  [[/^sample_timestamp$/, /^exec_mask$/], `it holds rocprofv3’s samples of program counters. ${ROCPROFV3}`],
  [
    [/^dispatch_id$/, /^counter_name$/, /^timestamp$/],
    `it holds rocprofv3’s streamed samples of counters. ${ROCPROFV3}`,
  ],
  [
    [/^name$/, /^track$/, /^start_\(ns\)$/, /^duration_\(ns\)$/],
    'it is a table that Warpline exported, not a trace. Open the trace that it came from, or an export of that as .json',
  ],
  [[/^time_?\(%\)$/, /^total_time(_\(\w+\))?$/], NSIGHT],
  [[/^total(_\(\w+\))?$/, /^(count|operations)$/, /^(avg|average)/, /^operation$/], NSIGHT],
  [[/^start_?\(\w+\)$/, /^duration_?\(\w+\)$/, /^(corrid|rangeid)$/], NSIGHT],
  [[/^pid$/, /^tid$/, /^(api_start|aavg|total_time)_\(\w+\)$/, /^(kernel_name|range)$/], NSIGHT],
  [[/^range$/, /^style$/, /^total_proj_time/], NSIGHT],
];

/** What a table with these columns is, and what to open instead. */
export const describeSummary = (columns: string[]): string | undefined =>
  SUMMARIES.find(([patterns]) => patterns.every((pattern) => columns.some((column) => pattern.test(column))))?.[1];
