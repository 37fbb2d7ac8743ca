import { access, constants } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { numberOfStep, selectStep, stepsByProcess, titleOfStep } from '../engine/analysis/devices/steps.ts';
import { loopsOf } from '../engine/analysis/loops/repetitions.ts';
import { replaceFile } from '../engine/export/replace-file.ts';
import { buildReport, DEFAULT_ROWS, reportJson } from '../engine/export/report/report.ts';
import type { Trace } from '../engine/model/trace.ts';
import { TraceError } from '../engine/model/trace-error.ts';
import { Job } from '../engine/query/job.ts';
import type { Selection } from '../protocol/analysis.ts';
import { countOf } from '../protocol/units.ts';
import { blaming } from './failure.ts';
import { printJson } from './json-output.ts';
import { type LoadFlags, namePaths, withTrace } from './load.ts';
import { printReport } from './report-text.ts';

interface Options extends LoadFlags {
  json?: boolean;
  html?: string;
  step?: string;
  top?: number;
}

export async function report(paths: string[], options: Options): Promise<void> {
  const { json, html, step, top } = options;
  if (html) await blaming(html, access(dirname(html), constants.W_OK));
  const found = await withTrace(paths, options, async (loaded) => {
    const selection = step === undefined ? loaded.trace.part : await stepNamed(loaded.trace, step);
    if (html) {
      const { reportPage } = await import('../engine/export/report/report-page.ts');
      const title = namePaths(paths.map((path) => basename(resolve(path))));
      const page = await reportPage(new Job(), loaded, { title, selection, top });
      await blaming(
        html,
        replaceFile(html, loaded.readFiles, (file) => file.writeFile(page)),
      );
      if (!json) return undefined;
    }
    return buildReport(new Job(), loaded, {
      selection,
      top: json ? top : (top ?? DEFAULT_ROWS),
      showsBoilerplate: json,
    });
  });
  if (found && json) await printJson(reportJson(found));
  else if (found) printReport(found, top ?? DEFAULT_ROWS);
}

/** By its number or its name. In a trace without steps, the number is that of a repetition of its loop. */
async function stepNamed(trace: Trace, text: string): Promise<Selection> {
  const steps = stepsByProcess(trace).flat();
  const step = steps.find((one) => trace.labelOf(one).name === text || String(numberOfStep(trace, one)) === text);
  if (step !== undefined) return selectStep(trace, step);
  const [first, last = 0] = [steps[0], steps.at(-1)];
  if (first !== undefined)
    throw new TraceError(
      `it has no step "${text}"; its steps go from ${titleOfStep(trace, first)} to ${titleOfStep(trace, last)}`,
    );
  const edgesNs = (await loopsOf(new Job(), trace))[0]?.loop.edgesNs ?? [];
  const [startNs, endNs] = [edgesNs[Number(text) - 1], edgesNs[Number(text)]];
  if (startNs !== undefined && endNs !== undefined) return { startNs, endNs };
  throw new TraceError(
    edgesNs.length
      ? `it has no step "${text}"; its loop has ${countOf(edgesNs.length - 1, 'repetition')}`
      : 'it has no steps',
  );
}
