// Which variables and file descriptors a recorded program gets, and which processes have inherited its recording.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from './attempt.ts';
import { closeOnExec } from './spool.ts';

const numbered = (folder: string) => readdirSync(folder).map(Number).filter(Number.isInteger);

/** The packaged command line is Electron run as Node. A recorded program that is built on Electron must not be. */
export const passedEnvironment = (): NodeJS.ProcessEnv =>
  process.versions.electron ? { ...process.env, ELECTRON_RUN_AS_NODE: undefined } : process.env;

const isFileOfApp = (path: string) =>
  Boolean(process.versions.electron) && path.startsWith(`${dirname(process.execPath)}/`);

/**
 * For `spawn`: the standard streams, and those that a shell or an MPI launcher opened for the program. Node hides
 * them from its children. Its own are event queues, terminals, /dev/null, and pipes of which it holds both ends.
 */
export function passedDescriptors(): (number | 'ignore')[] {
  const targets = new Map(
    numbered('/proc/self/fd').map((fd) => [fd, attempt(() => readlinkSync(`/proc/self/fd/${fd}`)) ?? '']),
  );
  const others = [...targets].flatMap(([fd, target]) => (fd > 2 ? target : []));
  const isOwn = (target: string) =>
    /^(anon_inode:|\/dev\/(null|tty|pts)|$)/.test(target) ||
    isFileOfApp(target) ||
    (target.startsWith('pipe:') && others.indexOf(target) !== others.lastIndexOf(target));
  const stdio: (number | 'ignore')[] = [0, 1, 2];
  for (const [fd, target] of targets) if (fd > 2 && !isOwn(target)) stdio[fd] = fd;
  return Array.from(stdio, (fd) => fd ?? 'ignore');
}

/** Electron leaves its files, sockets and databases open across an exec, and a program must not hold on to those. */
export function withholdDescriptors(): void {
  for (const fd of numbered('/proc/self/fd')) if (fd > 2) closeOnExec(fd);
}

/** How many running processes belong to the recording in this file. */
export function countProcesses(path: string): number {
  const entry = `\0WARPLINE_RECORDING=${path}\0`;
  return numbered('/proc').filter((pid) =>
    `\0${attempt(() => readFileSync(`/proc/${pid}/environ`, 'utf8')) ?? ''}`.includes(entry),
  ).length;
}
