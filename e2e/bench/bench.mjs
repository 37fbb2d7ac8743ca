import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { benchAnalyses } from './analyses.mjs';
import { benchCluster } from './cluster.mjs';
import { benchFormats } from './formats.mjs';
import { benchJob } from './job.mjs';
import { benchLarge, benchLoad, benchSmall } from './load.mjs';
import { makeTrace } from './make-trace.mjs';
import { benchOpening } from './opening.mjs';
import { benchPairs } from './pairs.mjs';
import { benchPeers } from './peers.mjs';
import { benchPredict } from './predict.mjs';
import { benchRanks } from './ranks.mjs';
import { benchRecording } from './recording.mjs';
import { benchSampling } from './sampling.mjs';
import { benchServe } from './serve.mjs';
import { benchShapes } from './shapes.mjs';
import { benchSql } from './sql.mjs';
import { benchHuge, benchWindow } from './window.mjs';
import { benchWork } from './work.mjs';

/** @type {Record<string, () => unknown>} */
const PARTS = {
  small: () => benchSmall(small()),
  load: () => benchLoad(medium(), scratch),
  large: () => benchLarge({ medium: medium(), large: large() }, scratch),
  shapes: () => benchShapes(scratch),
  analyses: () => benchAnalyses(scratch),
  work: () => benchWork(scratch),
  predict: () => benchPredict(scratch),
  pairs: () => process.platform === 'linux' && benchPairs(scratch),
  peers: () => benchPeers(scratch),
  formats: () => benchFormats(scratch, options.format),
  ranks: () => benchRanks(scratch),
  recording: () => process.platform === 'linux' && benchRecording(scratch),
  sampling: () => process.platform === 'linux' && benchSampling(scratch),
  opening: () => benchOpening({ medium: medium(), large: large() }, scratch),
  window: () => benchWindow({ small: small(), large: large() }, scratch),
  sql: () => benchSql(medium(), scratch),
  serve: () => benchServe(medium(), scratch),
  huge: () => benchHuge(small(), scratch),
  cluster: () => benchCluster(scratch),
  job: () => benchJob(scratch),
};

const program = new Command('npm run bench --')
  .description('Measures Warpline against its targets. It makes each trace that it is not given.')
  .argument('[file]', 'the medium trace (default: 2 M events, 470 MB)')
  .option('--large <file>', 'one of ten times the events (default: 20 M events, 4.8 GB)')
  .option('--small <file>', 'the trace to compare frame times with (default: 69,000 events)')
  .addOption(new Option('--only <parts...>').choices(Object.keys(PARTS)))
  .option('--format <name>', 'of the formats, only those with this in their name')
  .addOption(new Option('--cwd <folder>').default('.').hideHelp())
  .parse();
const options = program.opts();
const scratch = mkdtempSync(join(tmpdir(), 'warpline-bench-'));
process.env.XDG_CACHE_HOME = join(scratch, 'cache');
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

/**
 * @param {string | undefined} given
 * @param {number} steps
 */
function input(given, steps) {
  if (given) return resolve(options.cwd, given);
  const path = join(scratch, `${steps}-steps.json`);
  if (!existsSync(path)) makeTrace(path, steps);
  return path;
}

const small = () => input(options.small, 1);
const medium = () => input(program.args[0], 30);
const large = () => input(options.large, 300);

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const part of options.only ?? Object.keys(PARTS)) await PARTS[part]?.();
