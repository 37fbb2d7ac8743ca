import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import type { Marker } from '../../../protocol/stored.ts';
import type { Job } from '../../query/job.ts';
import { importedMarkers } from '../../query/markers.ts';
import { wholeOf } from '../../query/outline.ts';
import { describeSources, summarize } from '../../query/summary.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { Page } from './Page.tsx';
import { pictureOf } from './picture.ts';
import type { Report } from './report.ts';
import { buildReport, DEFAULT_ROWS, type ReportRequest } from './report.ts';
import { sectionsOf } from './sections.ts';

interface PageRequest extends Omit<ReportRequest, 'showsBoilerplate'> {
  title: string;
  /** The default is those that the trace's files hold. */
  markers?: Marker[];
}

/** The report as one HTML page that needs no other file. */
export async function reportPage(job: Job, loaded: LoadedTrace, request: PageRequest): Promise<string> {
  const { trace } = loaded;
  const { title, selection, top = DEFAULT_ROWS, markers = importedMarkers(trace) } = request;
  const report = await buildReport(job, loaded, { selection, top });
  const { window } = report;
  const criticalPath = report.listings.get('criticalPath')?.preface.figures as Pick<Report, 'window'> | undefined;
  // Of a whole trace, the critical path has chosen one step, which gets a closer picture.
  const step = criticalPath?.window.name === window.name ? undefined : criticalPath?.window;
  const firstNs = wholeOf(trace).startNs;
  const timelines = [];
  for (const range of step ? [window, step] : [window]) {
    const picture = await pictureOf(job, loaded, { startNs: firstNs + range.startNs, endNs: firstNs + range.endNs });
    const heading = range === step ? `Timeline of ${step.name}` : 'Timeline';
    if (picture.groups.length) timelines.push({ title: heading, range, picture, markers });
  }
  const [{ problems }, sources] = [summarize(trace), describeSources(trace)];
  const props = { title, report, timelines, sections: sectionsOf(report, top), problems, sources };
  return `<!doctype html>\n${renderToStaticMarkup(createElement(Page, props))}\n`;
}
