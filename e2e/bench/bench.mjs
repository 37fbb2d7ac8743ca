import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { benchFormats } from './formats.mjs';
import { benchLoad } from './load.mjs';
import { makeTrace } from './make-trace.mjs';
import { benchRanks } from './ranks.mjs';
import { benchRecording } from './recording.mjs';
import { benchWindow } from './window.mjs';

const program = new Command('npm run bench --')
  .description('Measures Warpline against its targets. It makes each trace that it is not given.')
  .argument('[file]', 'the trace to load on the command line (default: 2 M events, 470 MB)')
  .option('--large <file>', 'the trace to open in the window (default: 20 M events, 4.7 GB)')
  .option('--small <file>', 'the trace to compare its frame time with (default: 69,000 events)')
  .addOption(new Option('--only <part>').choices(['load', 'formats', 'ranks', 'window', 'recording']))
  .option('--format <name>', 'of the formats, only those with this in their name')
  .addOption(new Option('--cwd <folder>').default('.').hideHelp())
  .parse();
const { only, format, small, large, cwd } = program.opts();
const scratch = mkdtempSync(join(tmpdir(), 'warpline-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

/**
 * @param {string | undefined} given
 * @param {number} steps
 */
function input(given, steps) {
  if (given) return resolve(cwd, given);
  const path = join(scratch, `${steps}-steps.json`);
  makeTrace(path, steps);
  return path;
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
const runs = (/** @type {string} */ part) => (only ?? part) === part;
if (runs('load')) benchLoad(input(program.args[0], 30));
if (runs('formats')) await benchFormats(scratch, format);
if (runs('ranks')) benchRanks(scratch);
if (runs('recording') && process.platform === 'linux') await benchRecording(scratch);
if (runs('window')) await benchWindow({ small: input(small, 1), large: input(large, 300) }, scratch);
