import type { Trace } from '../engine/model/trace.ts';
import { boundsOf, moved } from '../engine/query/outline.ts';
import { describeSources, type Summary, summarizeView } from '../engine/query/summary.ts';
import type { LoadedTrace } from '../engine/store/loaded-trace.ts';
import { describeExit } from '../protocol/recording.ts';
import { describeAlignment } from '../protocol/sources.ts';
import { countOf, formatCount, formatDuration } from '../protocol/units.ts';
import { type LoadFlags, namePaths, withTrace } from './load.ts';
import { printable } from './terminal.ts';

export function info(paths: string[], { json, ...flags }: LoadFlags & { json?: boolean }): Promise<void> {
  return withTrace(paths, { ...flags, skipsArgs: true }, (loaded) => print(paths, loaded, json));
}

function print(paths: string[], { trace, isFromCache }: LoadedTrace, json = false): void {
  const summary = summarizeView(trace, trace.part);
  const { totals, bounds, problems } = summary;
  if (!json) {
    process.stdout.write(describe(namePaths(paths), trace, summary) + describeFiles(trace));
    return;
  }
  const result = {
    ...totals,
    startNs: String(bounds ? trace.absoluteNs(bounds.startNs) : 0),
    endNs: String(bounds ? trace.absoluteNs(bounds.endNs) : 0),
    problems: Object.fromEntries(problems.map(({ kind, count }) => [kind, count])),
    exit: trace.programExit,
    threads: threadsOf(trace),
    sources: describeSources(trace).map((source, index) => {
      const { counts } = trace.sourcesInOrder[index] ?? {};
      return { ...source, counts: counts?.size ? Object.fromEntries(counts) : undefined };
    }),
    skipped: trace.skipped,
    range: rangeIn(trace),
    isFromCache: isFromCache || undefined,
  };
  process.stdout.write(`${JSON.stringify(result, undefined, 2)}\n`);
}

/** From the start of the whole trace. */
function rangeIn(trace: Trace) {
  const { startNs = 0, endNs = 0 } = boundsOf(trace) ?? {};
  return trace.part && { ...moved(trace.part, -startNs), wholeNs: endNs - startNs };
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
  const range = rangeIn(trace);
  const rows: [string, string][] = [
    ['File', path],
    ['Format', [...new Set(trace.sourcesInOrder.map(({ format }) => format))].join(', ')],
    ['Program', trace.programExit ? describeExit(trace.programExit) : ''],
    [
      'Range',
      range
        ? `${formatDuration(range.startNs)} to ${formatDuration(range.endNs)} of ${formatDuration(range.wholeNs)}`
        : '',
    ],
    ['Duration', bounds ? formatDuration(bounds.endNs - bounds.startNs) : ''],
    ['Events', formatCount(totals.events)],
    ['Slices', formatCount(totals.slices)],
    ['Instants', ifAny(totals.instants)],
    ['Counter samples', ifAny(totals.counterSamples)],
    ['Flow events', ifAny(totals.flowEvents)],
    ['Threads', ifAny(threadsOf(trace)?.length ?? 0)],
    ['Memory objects', ifAny(totals.memoryObjects)],
    ['Stack samples', ifAny(totals.stackSamples)],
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

function describeFiles(trace: Trace): string {
  const sources = trace.sourcesInOrder;
  const lines = sources.flatMap(({ name, rank, eventCount, alignment, counts }) => {
    const facts = [
      name,
      rank !== undefined && `rank ${rank}`,
      countOf(eventCount, 'event'),
      describeAlignment(alignment),
    ];
    return [
      ...(sources.length > 1 ? [facts.filter(Boolean).join(', ')] : []),
      ...[...counts].flatMap(([title, rows]) => [
        title,
        ...Object.entries(rows).map(
          ([row, cells]) =>
            `  ${row}: ${Object.entries(cells)
              .map(([kind, count]) => `${kind} ${formatCount(count)}`)
              .join(', ')}`,
        ),
      ]),
    ];
  });
  lines.push(...trace.skipped.map(({ name, reason }) => `Not read: ${name}: ${reason}`));
  return lines.length ? `\n${lines.map(printable).join('\n')}\n` : '';
}
