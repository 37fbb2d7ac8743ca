import { crc32 } from 'node:zlib';
import type { NameId } from '../../protocol/analysis.ts';
import { toneOfState } from '../../protocol/colors.ts';
import { isDeviceOp, isKernel, Role } from '../../protocol/roles.ts';
import { readableFrame, withoutLine } from '../dialects/frames.ts';
import { lastingName, readableName, withoutAddresses } from '../dialects/names.ts';
import { derived } from '../model/derived.ts';
import { assertRoomToAnalyse } from '../model/memory-room.ts';
import type { Label, Trace } from '../model/trace.ts';
import { MEMORY_CATEGORY } from '../model/tracks.ts';
import { shortenKernelNames } from './short-names.ts';

/** Compilers write names of 100,000 characters. Only the details and CSV carry a whole one. */
const MAX_NAME_LENGTH = 300;

export function clipName(name: string): string {
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name;
}

/** Telling a name from its like takes about a kilobyte. Only generated code has more names, and it keeps them whole. */
const MAX_SHORTENED = 50_000;

const shortKernelNames = derived(({ labels }) => {
  const kernels = labels.filter(({ role }) => isKernel(role));
  return shortenKernelNames(kernels.length > MAX_SHORTENED ? [] : [...new Set(kernels.map(({ name }) => name))]);
});

/** An address is what tells one buffer from another, or one generated kernel. */
const keepsAddresses = ({ role, category }: Label) => isDeviceOp(role) || category === MEMORY_CATEGORY;

export function displayName(trace: Trace, label: Label): string {
  if (isKernel(label.role)) return clipName(shortKernelNames(trace).get(label.name) ?? label.name);
  if (label.role === Role.Frame) return clipName(readableFrame(label.name));
  return clipName(keepsAddresses(label) ? label.name : readableName(label.name));
}

const MAP_ENTRY_BYTES = 80;

/** Steps differ only in their number, and a function's frames in their line. Each are added up as one. */
export const sharedName = ({ name, role }: Label): string =>
  role === Role.Step ? name.replace(/\d+$/, 'N') : role === Role.Frame ? withoutLine(name) : name;

/** What stands for all the slices with a label's name. */
export const groupName = (trace: Trace, label: Label): string =>
  label.role === Role.Step
    ? sharedName(label)
    : label.role === Role.Frame
      ? clipName(readableFrame(sharedName(label)))
      : displayName(trace, label);

/** The same in any run of a program: steps have no number, and objects no address. */
export const comparableName = (label: Label): string => lastingName(sharedName(label));

/** A name's id is that of the first label with its text and role. An address that is not shown makes no other name. */
export const nameIds = derived(({ labels }) =>
  firstWithName(labels, (label) => (keepsAddresses(label) ? label.name : withoutAddresses(sharedName(label)))),
);

/** Like `nameIds`, but names with the same `comparableName` have one id. */
export const comparableNameIds = derived((trace) =>
  trace.labels.some(({ name }) => lastingName(name) !== name)
    ? firstWithName(trace.labels, comparableName)
    : nameIds(trace),
);

function firstWithName(labels: Label[], nameOf: (label: Label) => string): Int32Array {
  assertRoomToAnalyse(labels.length * MAP_ENTRY_BYTES);
  const firstByRole: Map<string, NameId>[] = [];
  return Int32Array.from(labels, (label) => {
    const { id, role } = label;
    const name = nameOf(label);
    const first = firstByRole[role] ?? new Map<string, NameId>();
    firstByRole[role] = first;
    if (!first.has(name)) first.set(name, id);
    return first.get(name) ?? id;
  });
}

const colorKeys = new WeakMap<Label, number>();

/** Fits in a byte, and is equal for equal names. */
export function colorKeyOf(label: Label): number {
  let key = colorKeys.get(label);
  if (key === undefined) {
    // A prime takes in every bit. The low bits alone are often equal for names that differ in one digit.
    const isState = label.role === Role.Sample || label.role === Role.ThreadState;
    key = isState ? toneOfState(label.name) : crc32(label.role === Role.Frame ? sharedName(label) : label.name) % 251;
    colorKeys.set(label, key);
  }
  return key;
}
