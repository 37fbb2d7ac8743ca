import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toolchain } from '../../scripts/setup/toolchains.mjs';
import { assess } from '../engine/testing/insights.ts';
import { record } from './testing/programs.ts';
import { expectPythonJob, functionsOf, PYTHON_JOB } from './testing/sampling.ts';

const recordPython = (name, ...args) =>
  record([join(toolchain(name), 'bin/python'), ...args], { activities: ['samples'] });

// PyTorch comes with Python 3.12.
test.each(['python-3.10', 'python-3.11', 'pytorch', 'python-3.13', 'python-3.14'])('the stacks of %s', async (name) => {
  await expectPythonJob(await recordPython(name, PYTHON_JOB));
});

test('another version gets a message and native frames, and no Python frame', async () => {
  const trace = await recordPython('python-3.9', '-c', 'sum(i for i in range(5_000_000))');
  expect(trace.loaded.trace.sources[0].reportedLosses).toEqual([expect.stringContaining('a Python older than 3.10')]);
  const named = await functionsOf(trace);
  expect([named('<module>'), named('_PyEval_EvalFrameDefault').cpuNs > 0]).toEqual([undefined, true]);
});

test.each(['0', '1'])('the first finding names the slow function of a DataLoader with %s workers', async (workers) => {
  const trace = await recordPython('pytorch', 'e2e/programs/pytorch/slow_loader.py', '80', workers);
  expect((await assess(trace)).findings[0].text).toMatch(/decode \(slow_loader.py:1[12]\)/);
});
