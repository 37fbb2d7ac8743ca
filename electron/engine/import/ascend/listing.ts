import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const DEVICE_FOLDER = /^device_(\d{1,4})$/;

/** None if there is no such folder. */
export function filesIn(folder: string): string[] {
  const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
  try {
    return readdirSync(folder).filter((name) => statOf(join(folder, name))?.isFile());
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
    throw error;
  }
}
