// Runs every analysis on one window of time.
import type { Selection } from '../../../protocol/analysis.ts';
import { snakeCase } from '../../../protocol/sql.ts';
import type { Listing } from '../../analysis/groups.ts';
import { Insights } from '../../analysis/insights.ts';
import { ANALYSES, analysisNamed } from '../../analysis/registry.ts';
import type { DescribedWindow } from '../../analysis/window.ts';
import { describeWindow } from '../../analysis/window.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { Job } from '../../query/job.ts';
import { wholeOf } from '../../query/outline.ts';
import { summarize } from '../../query/summary.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';

/** The rows of each table in a report that people read. */
export const DEFAULT_ROWS = 10;

export interface ReportRequest {
  /** The default is the whole trace, of which an analysis may choose a part. */
  selection?: Selection;
  /** The most rows of each table. The default is all. */
  top?: number;
  /** Whether the stacks keep the frames that only pass a call on. */
  showsBoilerplate?: boolean;
}

export interface Report {
  window: DescribedWindow;
  problems: Record<string, number>;
  /** By the analysis's name. An analysis that could not be made has a warning instead. */
  listings: Map<string, Listing>;
}

export async function buildReport(job: Job, loaded: LoadedTrace, request: ReportRequest): Promise<Report> {
  const { trace } = loaded;
  const { selection, top, showsBoilerplate } = request;
  const insights = new Insights(loaded, showsBoilerplate);
  const listings = new Map<string, Listing>();
  for (const { name, rowsInReport, defaultWindow } of ANALYSES) {
    if (rowsInReport === 'none') continue;
    try {
      const listing = await insights.listing(job, name, selection ?? defaultWindow?.(trace) ?? wholeOf(trace));
      // With millions of names, one whole table at a time is enough to hold.
      insights.forget(name);
      listings.set(name, listing.first(rowsInReport ? undefined : top));
    } catch (error) {
      if (!(error instanceof Unanswerable)) throw error;
      const kind = `no-${snakeCase(name).replaceAll('_', '-')}`;
      listings.get('warnings')?.rows.push({ fields: { kind, text: error.message, timeNs: 0 } });
    }
  }
  const problems = Object.fromEntries(summarize(trace).problems.map(({ kind, count }) => [kind, count]));
  return { window: describeWindow(trace, selection ?? wholeOf(trace)), problems, listings };
}

export const fieldsOf = <Fields>({ listings }: Report, name: string) =>
  (listings.get(name)?.rows ?? []).map(({ fields }) => fields as Fields);

export function reportJson(report: Report): Record<string, unknown> {
  const json: Record<string, unknown> = { window: report.window, problems: report.problems };
  for (const [name, { preface }] of report.listings) {
    const rows = fieldsOf<Record<string, unknown>>(report, name);
    for (const [key, value] of Object.entries(analysisNamed(name).json?.(rows, preface.figures) ?? { [name]: rows }))
      json[key] = key in json ? Object.assign({}, json[key], value) : value;
  }
  return json;
}
