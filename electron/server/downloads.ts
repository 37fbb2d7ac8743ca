import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** Exports that wait in private temporary folders, until a browser has fetched them whole. */
export class Downloads {
  private readonly paths = new Map<string, string>();

  async reserve(name: string): Promise<{ id: string; path: string }> {
    const [id, path] = [randomUUID(), join(await mkdtemp(join(tmpdir(), 'warpline-export-')), name)];
    this.paths.set(id, path);
    return { id, path };
  }

  has(id: string): boolean {
    return this.paths.has(id);
  }

  async send(id: string, response: ServerResponse): Promise<void> {
    const path = this.paths.get(id) ?? '';
    response.writeHead(200, { 'Content-Type': 'application/gzip', 'Content-Length': (await stat(path)).size });
    await pipeline(createReadStream(path), response);
    await this.discard(id);
  }

  async discard(id: string): Promise<void> {
    const path = this.paths.get(id);
    this.paths.delete(id);
    if (path) await rm(dirname(path), { recursive: true, force: true });
  }

  async clear(): Promise<void> {
    await Promise.all([...this.paths.keys()].map((id) => this.discard(id)));
  }
}
