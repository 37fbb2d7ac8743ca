#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { describeError } from '../engine/model/trace-error.ts';
import { parseDuration, TIME_HELP } from '../protocol/units.ts';
import { printable } from './terminal.ts';

const FAILURE = 1;
const WRONG_USAGE = 2;
const TRACE = 'a Chrome Trace Event JSON file, plain or gzipped';

function fail(line: string): void {
  process.stderr.write(`warpline: ${printable(line)}\n`);
  process.exitCode = FAILURE;
}

function outputPath(path: string): string {
  if (!/\.json(\.gz)?$/i.test(path)) throw new InvalidArgumentError('The name must end in .json or .json.gz.');
  return path;
}

function time(text: string): bigint {
  const ns = parseDuration(text);
  if (ns === undefined) throw new InvalidArgumentError(`It must be ${TIME_HELP}.`);
  return ns;
}

// Each command is imported when it runs, so that none waits for another's modules.
const program = new Command('warpline')
  .description(`${manifest.description}. Without a command, it opens the window.`)
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError('(add --help for usage)')
  .helpCommand(true)
  .argument('[path]', TRACE)
  .action(async (path) => (await import('./open-window.ts')).openWindow(path));

program
  .command('info')
  .description('load a trace and print what it holds')
  .argument('<path>', TRACE)
  .option('--json', 'print JSON')
  .action(async (path, options) => (await import('./info.ts')).info(path, options));

program
  .command('export')
  .description('write a trace as strict Chrome Trace Event JSON')
  .argument('<path>', TRACE)
  .requiredOption('-o, --output <file>', 'a .json or .json.gz file', outputPath)
  .option('--from <time>', 'leave out what ends before this time from the start of the trace, such as 1.5s', time)
  .option('--to <time>', 'leave out what starts after this time', time)
  .hook('preAction', (command) => {
    const { from, to } = command.opts();
    if (from > to) command.error('error: --from is later than --to');
  })
  .action(async (path, options) => (await import('./export.ts')).exportCommand(path, options));

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on(
  'error',
  (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || fail(`standard output: ${describeError(error)}`),
);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && WRONG_USAGE;
    return;
  }
  fail(describeError(error));
});
