#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { describeError } from '../engine/model/trace-error.ts';
import { printable } from './terminal.ts';

const FAILURE = 1;
const WRONG_USAGE = 2;
const TRACE = 'a Chrome Trace Event JSON file, plain or gzipped';

function outputPath(path: string): string {
  if (!/\.json(\.gz)?$/i.test(path)) throw new InvalidArgumentError('The name must end in .json or .json.gz.');
  return path;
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
  .action(async (path, options) => (await import('./export.ts')).exportCommand(path, options));

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && WRONG_USAGE;
    return;
  }
  process.stderr.write(`warpline: ${printable(describeError(error))}\n`);
  process.exitCode = FAILURE;
});
