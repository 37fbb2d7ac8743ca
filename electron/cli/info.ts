import { loadTrace } from '../engine/load-trace.ts';
import type { Trace } from '../engine/model/trace.ts';
import { type Summary, summarize } from '../engine/query/summary.ts';
import { describeExit } from '../protocol/recording.ts';
import { formatCount, formatDuration } from '../protocol/units.ts';
import { blaming } from './failure.ts';
import { printable, printProblems, withProgress } from './terminal.ts';

export async function info(path: string, { json }: { json?: boolean }): Promise<void> {
  const { trace, source } = await blaming(
    path,
    withProgress((onProgress) => loadTrace(path, { onProgress })),
  );
  await source.close();
  const summary = summarize(trace);
  const { totals, bounds, problems } = summary;
  printProblems(problems);
  if (!json) {
    process.stdout.write(describe(path, trace, summary));
    return;
  }
  const result = {
    ...totals,
    startNs: String(bounds ? trace.absoluteNs(bounds.startNs) : 0),
    endNs: String(bounds ? trace.absoluteNs(bounds.endNs) : 0),
    problems: Object.fromEntries(problems.map(({ kind, count }) => [kind, count])),
    exit: trace.programExit,
    threads: threadsOf(trace),
  };
  process.stdout.write(`${JSON.stringify(result, undefined, 2)}\n`);
}

/** Only a recording, or its export, knows lifetimes. */
function threadsOf(trace: Trace) {
  const threads = trace.threads.flatMap(({ life, name, process }) => {
    if (!life) return [];
    const [startNs, endNs] = [life.startNs, life.endNs].map((timeNs) => String(trace.absoluteNs(timeNs)));
    return { pid: Number(process.pid), process: process.name, name, ...life, startNs, endNs };
  });
  return threads.length ? threads.sort((a, b) => a.pid - b.pid || a.index - b.index) : undefined;
}

function describe(path: string, trace: Trace, { totals, bounds, problems }: Summary): string {
  const ifAny = (count: number) => (count ? formatCount(count) : '');
  const linked = `${formatCount(totals.deviceOps)}, of which ${formatCount(totals.linkedDeviceOps)} linked to a launch`;
  const rows: [string, string][] = [
    ['File', path],
    ['Program', trace.programExit ? describeExit(trace.programExit) : ''],
    ['Duration', bounds ? formatDuration(bounds.endNs - bounds.startNs) : ''],
    ['Events', formatCount(totals.events)],
    ['Slices', formatCount(totals.slices)],
    ['Instants', ifAny(totals.instants)],
    ['Counter samples', ifAny(totals.counterSamples)],
    ['Flow events', ifAny(totals.flowEvents)],
    ['Threads', ifAny(threadsOf(trace)?.length ?? 0)],
    ['Memory objects', ifAny(totals.memoryObjects)],
    ['Duplicates', ifAny(totals.duplicates)],
    ['Device ops', totals.deviceOps ? linked : 'none'],
    ['Device time', totals.deviceOps ? formatDuration(totals.deviceTimeNs) : ''],
    [
      'Other phases',
      Object.entries(totals.otherPhases)
        .map(([phase, count]) => `${phase} ${formatCount(count)}`)
        .join(', '),
    ],
    ['Problems', problems.map(({ kind, count }) => `${kind} ${formatCount(count)}`).join(', ') || 'none'],
  ];
  return rows.map(([name, value]) => (value ? `${name.padEnd(17)}${printable(value)}\n` : '')).join('');
}
