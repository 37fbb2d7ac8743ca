import { access, constants } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { selectStep, stepsByProcess } from '../engine/analysis/devices/steps.ts';
import { replaceFile } from '../engine/export/replace-file.ts';
import { buildReport, DEFAULT_ROWS, reportJson } from '../engine/export/report/report.ts';
import type { Trace } from '../engine/model/trace.ts';
import { TraceError } from '../engine/model/trace-error.ts';
import { Job } from '../engine/query/job.ts';
import type { Selection } from '../protocol/analysis.ts';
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
    const selection = step === undefined ? loaded.trace.part : stepNamed(loaded.trace, step);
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

function stepNamed(trace: Trace, text: string): Selection {
  const steps = stepsByProcess(trace).flat();
  const nameOf = (step = 0) => trace.labelOf(step).name;
  const step = steps.find((one) => nameOf(one) === text || /\d+$/.exec(nameOf(one))?.[0] === text);
  if (step !== undefined) return selectStep(trace, step);
  throw new TraceError(
    steps.length
      ? `it has no step "${text}"; its steps go from ${nameOf(steps[0])} to ${nameOf(steps.at(-1))}`
      : 'it has no steps',
  );
}
