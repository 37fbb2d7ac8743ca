import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempPath } from '../engine/testing/traces.ts';
import { sycl } from './runtimes/sycl.ts';
import { record } from './testing/programs.ts';

test.runIf(process.platform === 'linux')('a SYCL runtime that is too old is refused in one line', async () => {
  const { output, totals } = await record('old-dispatcher');
  expect(output).toMatch(/^warpline: SYCL is not recorded, .*too old.*\nran on\n$/);
  expect(totals.slices).toBe(0);
});

test("the user's own subscribers, dispatcher and switch stay", () => {
  const own = { XPTI_TRACE_ENABLE: '0', XPTI_FRAMEWORK_DISPATCHER: '/their/fw.so', XPTI_SUBSCRIBERS: 'a.so,b.so' };
  expect(sycl.environment('/ours.so', own)).toEqual({ ...own, XPTI_SUBSCRIBERS: 'a.so,b.so,/ours.so' });
});

test('the diagnosis tells a missing dispatcher from an old one, and from tracing that is off', () => {
  const folder = tempPath();
  const dispatcher = join(folder, 'libxptifw.so');
  mkdirSync(folder);
  expect(sycl.diagnose({ XPTI_FRAMEWORK_DISPATCHER: dispatcher }).detail).toBe(`there is no ${dispatcher}`);
  writeFileSync(dispatcher, 'xptiMakeEvent');
  expect(sycl.diagnose({ LD_LIBRARY_PATH: folder }).detail).toBe(`the runtime in ${folder} is too old`);
  expect(sycl.diagnose({ XPTI_TRACE_ENABLE: '0' })).toMatchObject({ isReady: false, remedy: 'Unset it.' });
});
