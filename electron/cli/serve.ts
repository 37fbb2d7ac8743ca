import { hostname, userInfo } from 'node:os';
import { resolve } from 'node:path';
import { attempt } from '../capture/attempt.ts';
import { ServedSession } from '../server/served-session.ts';
import { HOST, listen } from '../server/server.ts';
import { blaming } from './failure.ts';
import { assertSharable, cacheOf, hasRange, hintsOf, type LoadFlags } from './load.ts';
import { printable } from './terminal.ts';

export async function serve(paths: string[], flags: LoadFlags & { port: number; compare?: string }): Promise<void> {
  assertSharable(flags.compare ? [...paths, flags.compare] : paths, 'the server');
  const { from, to, align: method = 'auto', offset: offsets = {} } = flags;
  let onProgress = () => {};
  const served = new ServedSession(
    paths.map((path) => resolve(path)),
    {
      comparedPath: flags.compare && resolve(flags.compare),
      cache: cacheOf(flags),
      range: hasRange(flags) ? { from, to } : undefined,
      alignment: { method, offsets },
      hints: hintsOf(flags),
      onChange: () => served.session.task?.progress?.events && onProgress(),
    },
  );
  const { port, token, close } = await blaming(`port ${flags.port}`, listen(served, flags.port));

  try {
    const stopped = new Promise<void>((stop) => {
      for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => stop());
    });
    // The address waits for the first events, so that a file that is no trace gets only its error.
    const started = new Promise<void>((start) => {
      onProgress = start;
    });
    let isAnnounced = false;
    const failed = served.open().then(() => {
      const { trace, notice } = served.session;
      onProgress();
      if (trace || !notice) return stopped;
      const cause = printable(`${notice.title}: ${notice.text}`);
      if (!isAnnounced) throw new Error(cause);
      process.stderr.write(`warning: ${cause}\n`);
      return stopped;
    });
    const ended = Promise.race([stopped, failed]);
    await Promise.race([ended, started.then(() => new Promise(setImmediate))]);
    printAddress(port, token);
    isAnnounced = true;
    await ended;
  } finally {
    close();
    await served.close();
  }
}

function printAddress(port: number, token: string): void {
  // A container's user may have no name.
  const login = [attempt(() => userInfo().username), hostname()].filter(Boolean).join('@');
  process.stdout.write(`Open this in a browser. Whoever has it can read these traces:

  http://${HOST}:${port}/?token=${token}

From another machine, first run this there, with -J LOGIN-NODE if you come in through one:

  ssh -N -L ${port}:${HOST}:${port} ${printable(login)}

Ctrl-C stops the server.
`);
}
