import { Role } from '../../protocol/roles.ts';
import type { Process } from '../model/tracks.ts';
import { ascend } from './ascend.ts';
import type {
  Awaited,
  CallEffect,
  Classification,
  CollectiveFacts,
  Dialect,
  DispatchFact,
  Message,
  ProcessClassifier,
} from './dialect.ts';
import { exported } from './exported.ts';
import { markedSteps } from './marked-steps.ts';
import { mergedRanks } from './merged-ranks.ts';
import { pytorch } from './pytorch.ts';
import { recording } from './recording.ts';
import { rocprof, rocprofv3 } from './rocprof.ts';
import { syclProf } from './sycl-prof.ts';
import { unitrace } from './unitrace.ts';
import { xla } from './xla.ts';

export const DIALECTS: Dialect[] = [
  mergedRanks,
  recording,
  syclProf,
  ascend,
  unitrace,
  pytorch,
  xla,
  markedSteps,
  rocprof,
  rocprofv3,
  exported,
];

export const CORRELATION_KEYS = DIALECTS.flatMap((dialect) => dialect.correlationKeys ?? []);
export const CORRELATION_REFERENCE_KEYS = DIALECTS.flatMap((dialect) => dialect.correlationReferenceKeys ?? []);
export const EXTERNAL_ID_KEYS = DIALECTS.flatMap((dialect) => dialect.externalIdKeys ?? []);
export const SERIES_KEYS = DIALECTS.flatMap((dialect) => dialect.seriesKeys ?? []);
export const COLLECTIVE_KEYS = DIALECTS.flatMap((dialect) => dialect.collectiveKeys ?? []);

export const SERIAL_KEYS = [0, 1, 2].map((column) => DIALECTS.flatMap(({ serialKeys }) => serialKeys?.[column] ?? []));

export const classifierFor = (process: Process): ProcessClassifier | undefined =>
  DIALECTS.map((dialect) => dialect.classifierFor?.(process)).find(Boolean);

export const RELATERS = DIALECTS.flatMap(({ relate }) => relate ?? []);

export const collectiveFacts = (name: string, args: Map<string, string>): CollectiveFacts =>
  DIALECTS.map((dialect) => dialect.collectiveFacts?.(name, args)).find(Boolean) ?? {};

export const messageOf = (name: string, args: Map<string, string>): Message | undefined =>
  DIALECTS.map((dialect) => dialect.messageOf?.(name, args)).find(Boolean);

export const hasGridInItems = (launch: string, args: Map<string, string>): boolean =>
  DIALECTS.some((dialect) => dialect.hasGridInItems?.(launch, args));

export const awaitedBy = (name: string, args: Map<string, string>): Awaited | undefined =>
  DIALECTS.map((dialect) => dialect.awaitedBy?.(name, args)).find(Boolean);

export const IDIOMS = DIALECTS.flatMap(({ idioms }) => idioms ?? []);

export const isLaunch = (name: string): boolean => DIALECTS.some((dialect) => dialect.isLaunch?.(name));

export const isCopyOrFill = (call: string): boolean => DIALECTS.some((dialect) => dialect.isCopyOrFill?.(call));

export const effectOf = (call: string): CallEffect | undefined =>
  DIALECTS.map((dialect) => dialect.effectOf?.(call)).find(Boolean);

export const mayOvertake = (call: string): boolean => DIALECTS.some((dialect) => dialect.mayOvertake?.(call));

export const runsAsKernel = (name: string): boolean => DIALECTS.some((dialect) => dialect.runsAsKernel?.(name));

export const needsNoLaunch = (name: string): boolean => DIALECTS.some((dialect) => dialect.needsNoLaunch?.(name));

export const phaseOf = (name: string): string | undefined =>
  DIALECTS.map((dialect) => dialect.phaseOf?.(name)).find(Boolean);

export const awaitedRank = (name: string, args: Map<string, string>): string | undefined =>
  DIALECTS.map((dialect) => dialect.awaitedRank?.(name, args)).find(Boolean);

const SHAPE_KEYS = DIALECTS.flatMap(({ shapeKey }) => shapeKey ?? []);
const STREAM_KEYS = DIALECTS.flatMap(({ streamKey }) => streamKey ?? []);
const KERNEL_KEYS = DIALECTS.flatMap(({ kernelKey }) => kernelKey ?? []);
const BYTES_KEYS = DIALECTS.flatMap(({ bytesKeys }) => bytesKeys ?? []);

const firstOf = (args: Map<string, string>, keys: string[]) => args.get(keys.find((key) => args.has(key)) ?? '');

/** Without white space, which writers differ in. */
export const shapeOf = (args: Map<string, string>): string => firstOf(args, SHAPE_KEYS)?.replace(/\s/g, '') ?? '';

export const kernelLaunchedBy = (args: Map<string, string>): string | undefined => firstOf(args, KERNEL_KEYS);

export const waitingStream = (args: Map<string, string>): string | undefined => firstOf(args, STREAM_KEYS);

export const streamTitles = (id: string): string[] => DIALECTS.flatMap((dialect) => dialect.streamTitle?.(id) ?? []);

/** NaN if the args do not tell. */
export const bytesOf = (args: Map<string, string>): number => Number(firstOf(args, BYTES_KEYS));

export function dispatchFact(args: Map<string, string>, fact: DispatchFact): string | undefined {
  for (const { dispatchKeys } of DIALECTS) {
    const key = dispatchKeys?.[fact];
    if (key && args.has(key)) return args.get(key);
  }
  return undefined;
}

/** The first dialect that knows a slice decides. */
export function classify(category: string, name: string): Classification {
  for (const dialect of DIALECTS) {
    const found = dialect.classify?.(category, name);
    if (found) return found;
  }
  return { role: Role.Other };
}
