import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { tempPath } from '../engine/testing/traces.ts';

const doctor = (env, ...args) =>
  spawnSync(process.execPath, [manifest.bin.warpline, 'doctor', ...args], {
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });

test.skipIf(process.platform !== 'linux')('doctor says what can be recorded, and what to do for the rest', () => {
  const { runtimes } = JSON.parse(doctor({}, '--json').stdout);
  expect(runtimes[0]).toMatchObject({ id: 'opencl', isReady: true, detail: expect.stringContaining('pocl.icd') });
  expect(runtimes.filter(({ isReady, remedy }) => !isReady && !remedy)).toEqual([]);
  const empty = tempPath();
  mkdirSync(empty);
  expect(doctor({ OCL_ICD_VENDORS: empty })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^OpenCL +not ready .*names no driver\n +Install/),
  });
});
