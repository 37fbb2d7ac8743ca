// Only Nsight Systems reads its own reports, so an installed nsys exports one as a database.
import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import { NotATrace, TraceError } from '../../model/trace-error.ts';

export const isReport = (head: Buffer): boolean => head.toString('latin1', 0, 28) === 'NVIDIA Tegra Profiler Report';

const NO_NSYS =
  'it is an Nsight Systems report, which needs nsys on the PATH; get it from developer.nvidia.com/nsight-systems, or run "nsys export --type sqlite FILE" where it is installed and open the result';

/** It removes the report, which must be a copy whose name ends in .nsys-rep. */
export async function exportReport(report: string, database: string): Promise<void> {
  try {
    await promisify(execFile)('nsys', ['export', '--type=sqlite', '--quiet=true', `--output=${database}`, report]);
  } catch (error) {
    const { code, stderr = '', stdout = '' } = error as NodeJS.ErrnoException & Record<string, string>;
    if (code === 'ENOENT') throw new NotATrace(NO_NSYS);
    throw new TraceError(
      `nsys cannot export the report, which may be damaged or from a later version: ${`${stderr} ${stdout}`.trim().slice(-300)}`,
    );
  } finally {
    await rm(report, { force: true });
  }
}
