import { hostname } from 'node:os';
import { basename } from 'node:path';
import { placeInJob } from '../engine/import/launcher.ts';

/** Slurm's name for the node is the name that its users know. */
export const hostName = (): string => process.env.SLURMD_NODENAME || hostname().replace(/\..*/, '');

/** Such as "clpeak-20260131-094500.warp", by the local time. Under a launcher, the name ends in the rank. */
export function recordingName(program: string): string {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  const time = local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const place = placeInJob();
  return `${basename(program)}-${time}${place ? `-rank${place.rank}` : ''}.warp`;
}

/** Fills in `{rank}` and `{host}`. */
export const expandName = (pattern: string): string =>
  pattern.replace(/\{(rank|host)\}/g, (_, word) => {
    const value = word === 'host' ? hostName() : placeInJob()?.rank;
    if (value === undefined)
      throw new Error(`${pattern}: {rank} needs a launcher, such as srun, mpiexec or torchrun, or RANK to be set`);
    return String(value);
  });
