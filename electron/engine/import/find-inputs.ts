// From the paths that a user gave to what is read: files by their content, folders by their files.
import { realpathSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isCaptureFolder } from '../dialects/inference.ts';
import { itemAt } from '../model/columns.ts';
import { naturalOrder } from '../model/natural-order.ts';
import { MAX_SOURCES } from '../model/source.ts';
import { NotATrace, TraceError } from '../model/trace-error.ts';
import { archiveKind } from './archive/format.ts';
import type { Member } from './archive/member.ts';
import type { Archive } from './archive/open-archive.ts';
import { type Format, Input, type InputFile, type Refusal } from './format.ts';
import { FORMATS } from './formats.ts';
import { remember } from './remember.ts';
import { findRepeats, plainName } from './same-run.ts';
import type { ByteSource } from './source/byte-source.ts';
import { openSource, unpacked } from './source/open-source.ts';

const HEAD_BYTES = 16 << 10;

/** Someone who chose a home folder by mistake is told at once. */
const MAX_ENTRIES = 4 * MAX_SOURCES;

/** An empty file that tells a store from a folder of traces, inside which a store may be. */
export const STORE_MARK = 'warpline-store';

export type { Refusal };

export async function openFile(path: string, member?: ByteSource): Promise<InputFile> {
  const bytes = await (member ? unpacked(member) : openSource(path));
  const head = Buffer.alloc(HEAD_BYTES);
  return { path, bytes, head: head.subarray(0, await bytes.readerAt(0).read(head)) };
}

/** Inputs come in natural order. The same file twice counts once. */
export async function findInputs(paths: string[]): Promise<{ inputs: Input[]; refusals: Refusal[] }> {
  const { files, inputs, refusals } = await listEntries(paths);
  const sets = new Map<string, Input>();
  const listed = new Set(files);
  const placesTaken = new Map<string, number>();
  const nextSet = (format: Format, file: InputFile) => {
    const place = `${format.placeInSet?.(file)} ${dirname(file.path)}`;
    placesTaken.set(place, (placesTaken.get(place) ?? 0) + 1);
    return `${placesTaken.get(place)} ${dirname(file.path)}`;
  };
  const archives: Archive[] = [];
  const members: Archive['members'] = new Map();
  const firstForms = new Map<string, string>();
  // The members of an archive join the list on the way.
  for (const path of files.sort(naturalOrder)) {
    const first = remember(firstForms, plainName(path), () => path);
    if (first !== path && !paths.includes(path)) {
      const how = path.startsWith(first) ? 'compressed' : 'compressed in another way';
      refusals.push({ path, error: new NotATrace(`it is ${basename(first)} ${how}`), isRepeat: true });
      continue;
    }
    let file: InputFile | undefined;
    try {
      const opened = await openFile(path, members.get(path)?.open());
      file = opened;
      if (archiveKind(opened) && !members.has(path)) {
        const archive = await (await import('./archive/open-archive.ts')).openArchive(opened);
        archives.push(archive);
        refusals.push(...archive.refusals);
        for (const [name, member] of [...archive.members].sort(([a], [b]) => naturalOrder(a, b))) {
          members.set(name, member);
          if (paths.includes(path) || !(await isUnpackedBeside(path, member, listed))) files.push(name);
          else refusals.push({ path: name, error: new NotATrace('it is unpacked beside its archive'), isRepeat: true });
        }
        continue;
      }
      const format = FORMATS.find(({ recognises }) => recognises?.(opened));
      if (!format) throw new NotATrace('it is of no known format');
      const key = `${format.name} ${format.setOf ? (format.setOf(opened) ?? nextSet(format, opened)) : path}`;
      if (!sets.get(key)?.files.push(opened)) sets.set(key, new Input(format, path, [opened]));
    } catch (error) {
      await file?.bytes.close();
      refusals.push({ path, error });
    }
  }
  for (const archive of archives) await archive.release();
  inputs.push(...Array.from(sets.values(), inSetOrder));
  const repeats = findRepeats(inputs.filter(({ path }) => !paths.includes(path)));
  for (const [input, reason] of repeats) {
    await input.close();
    refusals.push({ path: input.path, error: new NotATrace(reason), isRepeat: true });
  }
  return {
    inputs: inputs.filter((input) => !repeats.has(input)).sort((a, b) => naturalOrder(a.path, b.path)),
    refusals,
  };
}

/** Whether a listed file has the member's path, size and first bytes, beside the archive or in a folder named after it. */
async function isUnpackedBeside(archive: string, member: Member, listed: Set<string>): Promise<boolean> {
  const headOf = async (path: string, source?: ByteSource) => {
    const { head, bytes } = await openFile(path, source);
    await bytes.close();
    return head;
  };
  for (const folder of [dirname(archive), plainName(archive).replace(/\.\w+$/, '')]) {
    const path = join(folder, member.name);
    try {
      if (!listed.has(path) || statSync(path).size !== member.size) continue;
      if ((await headOf(path)).equals(await headOf(path, member.open()))) return true;
    } catch {
      // The fault is reported when the file is opened to be read.
    }
  }
  return false;
}

function inSetOrder({ format, files }: Input): Input {
  const { placeInSet = () => 0 } = format;
  files.sort((a, b) => placeInSet(a) - placeInSet(b));
  return new Input(format, itemAt(files, 0).path, files);
}

async function listEntries(paths: string[]): Promise<{ files: string[]; inputs: Input[]; refusals: Refusal[] }> {
  const found = { files: [] as string[], inputs: [] as Input[], refusals: [] as Refusal[] };
  const seen = new Set<string>();
  const waiting = [...paths];
  for (const [index, path] of waiting.entries()) {
    try {
      const stats = path === '-' ? undefined : statSync(path);
      const real = stats?.isFile() || stats?.isDirectory() ? realpathSync.native(path) : undefined;
      // Opening a pipe or a device that only happens to be in a folder could wait for ever.
      if (real ? seen.has(real) : index >= paths.length) continue;
      if (real) seen.add(real);
      if (!stats?.isDirectory()) {
        found.files.push(path);
        continue;
      }
      const names = (await readdir(path)).filter((name) => !name.startsWith('.'));
      const format = FORMATS.find(({ recognisesFolder }) => recognisesFolder?.(path, names));
      if (format) found.inputs.push(new Input(format, path, []));
      else if (names.includes(STORE_MARK)) throw new NotATrace('it is a store; give the traces, and this as --store');
      else if (index >= paths.length && isCaptureFolder(basename(path)))
        throw new NotATrace('it holds the captures of graphs, which are read for their ops');
      else for (const name of names) waiting.push(join(path, name));
    } catch (error) {
      found.refusals.push({ path, error });
    }
    if (waiting.length > MAX_ENTRIES) break;
  }
  if (waiting.length > MAX_ENTRIES || found.files.length + found.inputs.length > MAX_SOURCES)
    throw new TraceError(`that is more than the limit of ${MAX_SOURCES} files`);
  return found;
}
