// A real Slurm of two nodes on this machine, with a configuration, a key and ports of its own.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname, tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return servers.map((server) => {
    const { port } = server.address();
    server.close();
    return port;
  });
}

export async function startSlurm() {
  const folder = mkdtempSync(join(tmpdir(), 'warpline-slurm-'));
  const at = (name) => join(folder, name);
  const [controller, ...ports] = await freePorts(3);
  const [host, user] = [hostname().replace(/\..*/, ''), userInfo().username];
  for (const name of ['state', 'n1', 'n2']) mkdirSync(at(name));
  writeFileSync(at('key'), randomBytes(128), { mode: 0o600 });
  const settings = [
    'ClusterName=test',
    `SlurmctldHost=${host}(127.0.0.1)`,
    `SlurmctldPort=${controller}`,
    `SlurmUser=${user}`,
    `SlurmdUser=${user}`,
    `AuthInfo=socket=${at('munge')}`,
    `StateSaveLocation=${at('state')}`,
    `SlurmdSpoolDir=${at('%n')}`,
    `SlurmctldPidFile=${at('controller.pid')}`,
    `SlurmdPidFile=${at('%n.pid')}`,
    'ProctrackType=proctrack/linuxproc',
    'TaskPlugin=task/none',
    'MpiDefault=none',
    'SlurmdParameters=config_overrides',
    'ReturnToService=2',
    ...ports.map((port, node) => `NodeName=n${node + 1} NodeHostname=${host} NodeAddr=127.0.0.1 Port=${port} CPUs=2`),
    'PartitionName=all Nodes=n1,n2 Default=YES State=UP',
  ];
  writeFileSync(at('slurm.conf'), `${settings.join('\n')}\n`);
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin`, SLURM_CONF: at('slurm.conf') };
  const daemons = [];
  const start = (program, ...args) => daemons.push(spawn(program, args, { env, stdio: 'ignore' }));
  async function stop() {
    for (const daemon of daemons.reverse()) if (daemon.kill()) await once(daemon, 'exit');
    rmSync(folder, { recursive: true, force: true });
  }
  try {
    const files = { socket: 'munge', 'key-file': 'key', 'pid-file': 'munge.pid', 'seed-file': 'seed' };
    start('munged', '--foreground', '--force', ...Object.entries(files).map(([flag, name]) => `--${flag}=${at(name)}`));
    await vi.waitUntil(() => existsSync(at('munge')), { timeout: 20_000 });
    start('slurmctld', '-D');
    for (const node of ['n1', 'n2']) start('slurmd', '-D', '-N', node);
    const idle = () => spawnSync('sinfo', ['-h', '-t', 'idle', '-o', '%D'], { env, encoding: 'utf8' }).stdout.trim();
    await vi.waitUntil(() => idle() === '2', { timeout: 60_000, interval: 300 });
  } catch (error) {
    await stop();
    throw error;
  }
  const srun = (cwd, ...args) => spawnSync('srun', ['-N2', ...args], { cwd, env, encoding: 'utf8', timeout: 90_000 });
  return { srun, stop };
}
