import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { EVENTS_PER_STEP, makeTrace } from './make-trace.mjs';
import { inTurn, measureInfo } from './measure.mjs';
import { report } from './report.mjs';

const EVENTS = 1_000_000;
const RUNS = 3;

/** The formats that must keep up with Chrome JSON. */
const KEEPS_UP = /Nsight|rocpd|rocprofv3|XPlane|ONNX|Ascend database|ftrace|Firefox|speedscope|V8|perf script| in /;

/** @type {(run: { stdout: string }) => number} */
const countOf = ({ stdout }) => JSON.parse(stdout).events + JSON.parse(stdout).stackSamples;

/**
 * Each module of formats/ exports these as `WRITERS`, by the format's name. One fills an empty folder with at least so
 * many events.
 * @typedef {Record<string, (folder: string, events: number) => unknown>} Writers
 */

/**
 * Every importer on a million events and on a quarter of them. In linear time, the ratio is at most 4.
 * @param {string} scratch
 * @param {string} [only] Part of a format's name.
 */
export async function benchFormats(scratch, only = '') {
  console.log(`\nImporting ${EVENTS.toLocaleString('en')} events; medians of ${RUNS} runs`);
  const usualPath = join(scratch, 'usual.json');
  makeTrace(usualPath, Math.round(EVENTS / EVENTS_PER_STEP));
  for (const module of readdirSync(join(import.meta.dirname, 'formats'))) {
    /** @type {{ WRITERS: Writers }} */
    const { WRITERS } = await import(`./formats/${module}`);
    for (const [name, write] of Object.entries(WRITERS).filter(([name]) => name.includes(only))) {
      const measureAt = async (/** @type {number} */ events) => {
        const folder = join(scratch, 'format');
        mkdirSync(folder);
        await write(folder, events);
        const { info, usual } = inTurn(RUNS, { info: () => measureInfo(folder), usual: () => measureInfo(usualPath) });
        rmSync(folder, { recursive: true });
        if (countOf(info) < events) throw new Error(`${name} lost events: ${info.stdout}`);
        const perEvent = (/** @type {typeof info} */ run) => run.seconds / countOf(run);
        return { ...info, againstUsual: perEvent(info) / perEvent(usual) };
      };
      const [quarter, whole] = [await measureAt(EVENTS / 4), await measureAt(EVENTS)];
      report(name, whole.seconds, 's');
      report('  against Chrome JSON', whole.againstUsual, 'times', KEEPS_UP.test(name) ? { atMost: 3 } : {});
      report('  peak memory', whole.mebibytes, 'MiB');
      report('  time against a quarter of the events', whole.seconds / quarter.seconds, 'times', { atMost: 4.4 });
      report('  memory against that', whole.mebibytes / quarter.mebibytes, 'times', { atMost: 4 });
    }
  }
}
