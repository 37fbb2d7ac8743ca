// Args that are in no set, and kernels' code, are read from the source by what its importer has left behind. That can
// be a database connection or large tables, so only the inputs that were used last keep theirs.
import { descriptorShare } from '../model/held-file.ts';
import type { Source } from '../model/source.ts';
import type { Input } from './format.ts';

const MAX_KEPT = 256;

interface Kept {
  users: number;
  ready: Promise<void>;
}

export class Originals {
  /** The most recently used last. */
  private readonly kept = new Map<Input, Kept>();
  private readonly maxKept = Math.min(MAX_KEPT, descriptorShare() / 2);

  /** For an input that has just been read. */
  adopt(input: Input): Promise<void> {
    this.kept.set(input, { users: 0, ready: Promise.resolve() });
    return this.releaseOldest();
  }

  /** The input has its `argsReader` and `code`, if its format has any, until the result is called. */
  async open(input: Input, source: Source): Promise<() => void> {
    const kept = this.kept.get(input) ?? { users: 0, ready: reopen(input, source) };
    this.kept.delete(input);
    this.kept.set(input, kept);
    kept.users++;
    try {
      await kept.ready;
      await input.assertUnchanged();
    } catch (error) {
      this.kept.delete(input);
      throw error;
    }
    await this.releaseOldest();
    return () => void kept.users--;
  }

  private async releaseOldest(): Promise<void> {
    for (const [input, { users }] of this.kept) {
      if (this.kept.size <= this.maxKept) return;
      if (!users && this.kept.delete(input)) await input.release();
    }
  }
}

async function reopen(input: Input, source: Source): Promise<void> {
  await input.assertUnchanged();
  await input.format.reopen(input, source.importerNotes);
}
