// What sampling costs a program, beside perf and py-spy, and whether the three agree.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ensureSystemPackages } from '../../scripts/setup/system-packages.mjs';
import { installToolchains, toolchain } from '../../scripts/setup/toolchains.mjs';
import { ROOT } from '../../scripts/shell.mjs';
import { CLI } from './measure.mjs';
import { median, report } from './report.mjs';

const SAMPLED = join(ROOT, 'native/build/programs/sampled');
const ROUNDS = 5;

/** @param {string[]} command */
function output([program = '', ...args]) {
  return spawnSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 30 }).stdout;
}

/** @type {(name: string, command: string[], tools: Record<string, string[]>) => void} */
function benchSlowdown(name, command, tools) {
  // Each program prints the seconds of its own work, which leaves out a tool's start and end.
  const secondsUnder = (/** @type {string[]} */ tool) => Number(/^\d+\.\d+$/m.exec(output([...tool, ...command]))?.[0]);
  const rounds = Array.from({ length: ROUNDS }, () => [[], ...Object.values(tools)].map(secondsUnder));
  for (const [at, tool] of Object.keys(tools).entries()) {
    const ratio = median(rounds.map(([plain = 0, ...under]) => (under[at] ?? 0) / plain));
    report(`${name} under ${tool}`, ratio, 'times', at ? {} : { atMost: 1.03 });
  }
}

/** @type {(stacks: [string, number][], name: string, whole: string) => number} */
function shareOf(stacks, name, whole) {
  const sum = (/** @type {string} */ text) =>
    stacks.reduce((all, [stack, n]) => all + (stack.includes(text) ? n : 0), 0);
  return (100 * sum(name)) / sum(whole);
}

/**
 * The tools watch one run together, so that they see the same work.
 * @type {(script: string[], tools: Record<string, string[]>, files: Record<string, string>) => void}
 */
function benchAgreement(script, { perf = [], warpline = [] }, files) {
  const spy = [
    join(toolchain('samplers'), 'bin/py-spy'),
    'record',
    '--nonblocking',
    '-r',
    '200',
    '-f',
    'raw',
    '-o',
    files.spy ?? '',
    '--',
  ];
  const stacksOf = () => {
    const query =
      "select stack, sum(weight_ns) as ns from stack_samples where state like 'Running%' and stack like '%slow_loader%' group by all";
    const rows = JSON.parse(output([process.execPath, CLI, 'sql', files.warp ?? '', '--json', '-q', query]));
    return rows.map((/** @type {{ stack: string, ns: number }} */ { stack, ns }) => [stack, ns]);
  };
  output([...warpline, ...spy, ...script]);
  /** @type {[string, number][]} */
  const spied = Array.from(readFileSync(files.spy ?? '', 'utf8').matchAll(/^(.*) (\d+)$/gm), ([, stack = '', n]) => [
    stack,
    Number(n),
  ]);
  for (const name of ['decode', 'train_step', 'backward']) {
    const [own, theirs] = [shareOf(stacksOf(), `): ${name}`, '): train'), shareOf(spied, `;${name} (`, ';train (')];
    report(`Share of ${name}, ${own.toFixed(1)}%, from py-spy’s`, Math.abs(own - theirs), 'points', { atMost: 5 });
  }
  output([...warpline, ...perf, ...script]);
  // perf sees no Python frames, so the innermost functions are compared, with the interpreter's as one.
  const leaves = output(['perf', 'script', '-i', files.perf ?? '', '-G', '-F', 'ip,sym,dso'])
    .trim()
    .split('\n');
  /** @type {[string, number][]} */
  const perfed = leaves.map((leaf) => [leaf, 1]);
  /** @type {{ name: string, binary: string, selfCpuNs: number }[]} */
  const rows = JSON.parse(output([process.execPath, CLI, 'report', files.warp ?? '', '--json'])).functions;
  /** @type {[string, number][]} */
  const own = rows.map(({ name, binary, selfCpuNs }) => [
    `${name} ${binary === 'python' || name.startsWith('(garbage') ? 'bin/python' : binary}`,
    selfCpuNs,
  ]);
  const native = rows.filter(({ binary }) => binary.includes('.so')).sort((a, b) => b.selfCpuNs - a.selfCpuNs);
  for (const name of ['bin/python', ...native.slice(0, 3).map((row) => row.name.replace(/[(<].*/, ''))]) {
    const share = shareOf(own, name, '');
    report(
      `Share of ${name.slice(0, 25)}, ${share.toFixed(1)}%, from perf’s`,
      Math.abs(share - shareOf(perfed, name, '')),
      'points',
      { atMost: 5 },
    );
  }
}

/** @type {(warpline: string[], path: string) => Promise<void>} */
async function benchLongRun([program = '', ...args], path) {
  const child = spawn(program, [...args, SAMPLED, 'threads', '8', '1000'], { stdio: 'ignore' });
  const residentAfter = async (/** @type {number} */ ms) => {
    await setTimeout(ms);
    return Number(output(['ps', '-o', 'rss=', '-C', 'warpline-sampler'])) / 1024;
  };
  const [early, late] = [await residentAfter(10_000), await residentAfter(20_000)];
  child.kill();
  await once(child, 'exit');
  report('Ten minutes of 8 busy threads, from 30 s', (20 * statSync(path).size) / 1e6, 'MB', { atMost: 100 });
  report(`  the sampler’s ${late.toFixed(0)} MiB at 30 s, against 10 s`, late / early, 'times', { atMost: 1.1 });
}

/** @param {string} scratch */
export async function benchSampling(scratch) {
  console.log('\nSampling');
  ensureSystemPackages(['perf']);
  installToolchains(['pytorch', 'samplers']);
  const files = { warp: join(scratch, 'run.warp'), perf: join(scratch, 'perf.data'), spy: join(scratch, 'spy.txt') };
  const warpline = [process.execPath, CLI, 'record', '-o', files.warp, '--'];
  const perf = ['perf', 'record', '-q', '-F', '199', '--call-graph', 'dwarf,32768', '-o', files.perf, '--'];
  const spy = [join(toolchain('samplers'), 'bin/py-spy'), 'record', '--native', '-f', 'raw', '-o', files.spy, '--'];
  const script = [join(toolchain('pytorch'), 'bin/python'), join(ROOT, 'e2e/programs/pytorch/slow_loader.py')];
  benchSlowdown('A busy C++ loop', [SAMPLED, 'turns', '400000000'], { warpline, perf });
  benchSlowdown('PyTorch’s training', [...script, '25', '0'], { warpline, perf, 'py-spy --native': spy });
  benchAgreement([...script, '80', '0'], { warpline, perf }, files);
  await benchLongRun(warpline, files.warp);
}
