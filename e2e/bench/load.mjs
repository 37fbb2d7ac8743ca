import { createReadStream, createWriteStream, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { inTurn, measure, measureCommand, measureInfo } from './measure.mjs';
import { report } from './report.mjs';

const RUNS = 9;
const LONG_RUNS = 3;

const PARSE = "JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))";
const INFLATE =
  'fs.createReadStream(process.argv[1], { highWaterMark: 1 << 20 }).pipe(zlib.createGunzip({ chunkSize: 1 << 20 })).resume()';

/**
 * The first run also brings the file into the page cache.
 * @param {string} path
 * @param {number} runs
 */
function announce(path, runs) {
  const events = JSON.parse(measureInfo(path).stdout).events.toLocaleString('en');
  console.log(`\n${events} events, ${Math.round(statSync(path).size / 1e6)} MB; medians of ${runs} runs in turn`);
}

/**
 * @param {string} path
 * @param {string} scratch
 */
export async function benchLoad(path, scratch) {
  const [gzipped, output] = [join(scratch, 'load.json.gz'), join(scratch, 'export.json')];
  await pipeline(createReadStream(path), createGzip(), createWriteStream(gzipped));
  announce(path, RUNS);
  const { info, parse, infoOfGzip, inflate, exported } = inTurn(RUNS, {
    info: () => measureInfo(path),
    parse: () => measure(PARSE, [path]),
    infoOfGzip: () => measureInfo(gzipped),
    inflate: () => measure(INFLATE, [gzipped]),
    exported() {
      const result = measureCommand('export', path, '-o', output, '--no-cache');
      rmSync(output);
      return result;
    },
  });
  report('warpline info', info.seconds, 's');
  report('  peak memory', info.mebibytes, 'MiB', { atMost: 250 });
  if (parse.failure) console.log('  JSON.parse cannot read this file.');
  else {
    report('JSON.parse', parse.seconds, 's');
    report('  peak memory', parse.mebibytes, 'MiB');
    report('warpline info against JSON.parse', parse.seconds / info.seconds, 'times', { atLeast: 12 });
  }
  report('Gzipped', infoOfGzip.seconds, 's');
  report('  against inflating alone', infoOfGzip.seconds / inflate.seconds, 'times', { atMost: 2.5 });
  report('warpline export, with its load', exported.seconds, 's');
  report('  against the load', exported.seconds / info.seconds, 'times', { atMost: 2 });
  report('  memory beyond the load’s', exported.mebibytes - info.mebibytes, 'MiB');
}

/**
 * @param {{ medium: string, large: string }} paths
 * @param {string} scratch
 */
export function benchLarge({ medium, large }, scratch) {
  const output = join(scratch, 'export.json');
  announce(large, LONG_RUNS);
  measureCommand('info', large);
  const { info, infoOfMedium, cached } = inTurn(LONG_RUNS, {
    info: () => measureInfo(large),
    infoOfMedium: () => measureInfo(medium),
    cached: () => measureCommand('info', large),
  });
  report('warpline info', info.seconds, 's');
  report('  against a tenth of the events', info.seconds / infoOfMedium.seconds, 'times', { atMost: 11 });
  report('  peak memory', info.mebibytes / 1024, 'GiB', { atMost: 1.4 });
  report('Again, from the cache', cached.seconds, 's', { atMost: 1 });
  const exported = measureCommand('export', large, '-o', output, '--no-cache');
  rmSync(output);
  report('Export against the load, one run', exported.seconds / info.seconds, 'times', { atMost: 2 });
  report('  memory beyond the load’s', exported.mebibytes - info.mebibytes, 'MiB');
}
