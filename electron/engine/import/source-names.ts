import { resolve, sep } from 'node:path';

/** Names a path without the folders that all of these have in common. */
export function shortNames(paths: string[]): (path: string) => string {
  const partsOf = (path: string) => resolve(path).split(sep);
  const [first = [], ...others] = paths.map(partsOf);
  const all = [first, ...others];
  let shared = 0;
  while (all.every((parts) => shared < parts.length - 1 && parts[shared] === first[shared])) shared++;
  return (path) => partsOf(path).slice(shared).join('/');
}

/** The last, since an earlier one can be a setting of the run, as LoRA's is. */
export function rankIn(name: string): number | undefined {
  const digits = /^.*(?<![a-z]|lora[-_ .])rank[-_ .]?(\d{1,9})/is.exec(name)?.[1];
  return digits ? Number(digits) : undefined;
}
