import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findElectron } from '../scripts/setup/electron-path.mjs';
import { expect, ROOT } from './app.ts';
import { expectHeadlessCommands, expectWindowOpens, test } from './installed.ts';

test.skip(process.platform !== 'linux', 'It records, which is for Linux.');
test.describe.configure({ timeout: 300_000 });

/** The checkout's binaries save minutes of compiling, and npm's cache the downloads. */
const NPM_SETTINGS = { WARPLINE_PREBUILT: ROOT, npm_config_prefer_offline: 'true', npm_config_logs_max: '0' };

const npm = (user, args, cwd) => user.run('npm', args, { cwd, env: NPM_SETTINGS });

/** The working tree as it is now, with nothing built. */
async function copySources(user) {
  const listing = await user.run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
  });
  for (const file of listing.split('\0').filter((file) => file && existsSync(join(ROOT, file))))
    cpSync(join(ROOT, file), user.path('sources', file));
  return user.path('sources');
}

async function expectInstalls(user, launch, spec) {
  await npm(user, ['install', '--global', '--prefix', user.path('prefix'), spec]);
  await user.run('rm', ['-r', 'sources']);
  const warpline = user.path('prefix/bin/warpline');
  await expectHeadlessCommands(user, warpline);

  const electron = { ELECTRON_OVERRIDE_DIST_PATH: dirname(findElectron(ROOT)) };
  await expectWindowOpens(user, [warpline, 'run.warp'], user.path('run.warp'), electron);
  const app = await launch(user.path('training.json'), { root: user.path('prefix/lib/node_modules/warpline') });
  await app.click('stream 7', 500);
  await expect(app.opLink).toContainText('aten::mm');
}

test('an install from the tarball opens, records and exports', async ({ user, launch }) => {
  const sources = await copySources(user);
  // A link each: through one link to the folder, `npm ci` could empty the checkout's.
  mkdirSync(join(sources, 'node_modules'));
  for (const name of readdirSync(join(ROOT, 'node_modules')))
    symlinkSync(join(ROOT, 'node_modules', name), join(sources, 'node_modules', name));
  const tarball = await npm(user, ['pack', '--silent', '--pack-destination', user.folder], sources);
  await expectInstalls(user, launch, user.path(tarball.trim()));
});

test('an install from a git URL opens, records and exports', { tag: '@slow' }, async ({ user, launch }) => {
  const sources = await copySources(user);
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((it) => [
    '-c',
    it,
  ]);
  for (const args of [['init'], ['add', '.'], ['commit', '-qm', 'Sources']])
    await user.run('git', [...settings, ...args], { cwd: sources });
  await expectInstalls(user, launch, `git+${pathToFileURL(sources)}`);
});
