import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const VERSION = 1;
const MAX_PATHS = 10;

/** The traces opened last, newest first. It is read anew each time, as other instances may write it too. */
export class RecentFiles {
  constructor(
    private readonly file: string,
    private readonly onChange: () => void,
  ) {}

  list(): string[] {
    try {
      const { paths } = JSON.parse(readFileSync(this.file, 'utf8'));
      return paths.filter((path: unknown) => typeof path === 'string');
    } catch {
      return [];
    }
  }

  add(path: string): void {
    this.save([...new Set([path, ...this.list()])].slice(0, MAX_PATHS));
  }

  clear(): void {
    this.save([]);
  }

  private save(paths: string[]): void {
    try {
      const partial = `${this.file}.${process.pid}`;
      mkdirSync(dirname(this.file), { recursive: true });
      writeFileSync(partial, JSON.stringify({ version: VERSION, paths }, undefined, 2));
      renameSync(partial, this.file);
    } catch (error) {
      // A full or read-only home folder must not keep a trace from opening.
      console.error(`warpline: cannot save ${this.file}: ${(error as Error).message}`);
    }
    this.onChange();
  }
}
