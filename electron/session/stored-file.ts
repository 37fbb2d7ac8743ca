import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type GenericSchema, parse } from 'valibot';

/** A small versioned JSON file of the user's. It is read anew each time, as other instances may write it too. */
export class StoredFile<Content extends object> {
  constructor(
    private readonly path: string,
    private readonly version: number,
    private readonly schema: GenericSchema<unknown, Content>,
  ) {}

  /** Nothing if it is missing. A damaged one is set aside, so that the next write does not destroy it. */
  read(): Content | undefined {
    let text: string;
    try {
      text = readFileSync(this.path, 'utf8');
    } catch {
      return undefined;
    }
    try {
      return parse(this.schema, JSON.parse(text));
    } catch (error) {
      console.error(
        `warpline: ${this.path} is damaged (${(error as Error).message}); it is kept as ${this.path}.damaged`,
      );
      this.attempt(() => renameSync(this.path, `${this.path}.damaged`));
      return undefined;
    }
  }

  /** Returns the cause if it fails. */
  write(content: Content): string | undefined {
    return this.attempt(() => {
      const partial = `${this.path}.${process.pid}`;
      mkdirSync(dirname(this.path), { recursive: true });
      writeFileSync(partial, JSON.stringify({ version: this.version, ...parse(this.schema, content) }, undefined, 2), {
        mode: 0o600,
      });
      renameSync(partial, this.path);
    });
  }

  /** A full or read-only home folder must not keep the app from working. */
  private attempt(change: () => void): string | undefined {
    try {
      change();
      return undefined;
    } catch (error) {
      console.error(`warpline: cannot save ${this.path}: ${(error as Error).message}`);
      return (error as Error).message;
    }
  }
}
