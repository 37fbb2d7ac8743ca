// Reads the values of options. Each function throws an error that says what the value must be.
import { InvalidArgumentError } from 'commander';
import { parseSteps, STEPS_HELP, type StepChoice } from '../protocol/comparison.ts';
import { PRESETS } from '../protocol/prediction.ts';
import {
  ACTIVITIES,
  type Activity,
  ALL_ACTIVITIES,
  LIMIT_HELP,
  parseLimit,
  splitNames,
} from '../protocol/recording.ts';
import { parseRate, RATE_HELP } from '../protocol/samples.ts';
import { parseOffset } from '../protocol/sources.ts';
import { parseDuration, TIME_HELP } from '../protocol/units.ts';
import type { Peaks } from '../protocol/work.ts';
import { PEAKS_HELP, parsePeaks } from '../protocol/work.ts';

import type { Share } from './index.ts';

export function time(text: string): bigint {
  const ns = parseDuration(text);
  if (ns === undefined) throw new InvalidArgumentError(`It must be ${TIME_HELP}.`);
  return ns;
}

export function duration(text: string): bigint {
  if (!time(text)) throw new InvalidArgumentError('It must be longer than 0.');
  return time(text);
}

export function recordingPath(path: string): string {
  if (!/\.warp$/i.test(path)) throw new InvalidArgumentError('The name must end in .warp.');
  // Node has put this character in place of each such byte, so the file would get another name.
  if (path.includes('\ufffd'))
    throw new InvalidArgumentError(
      'The path must be UTF-8. For a folder whose name is not, run Warpline in that folder.',
    );
  return path;
}

export function limit(text: string): number {
  const bytes = parseLimit(text);
  if (bytes === undefined) throw new InvalidArgumentError(`It must be ${LIMIT_HELP}.`);
  return bytes;
}

export function activities(text: string): Activity[] {
  return text.split(',').flatMap((word) => {
    const name = word.trim();
    if (name === 'all' || name === 'none') return name === 'all' ? ALL_ACTIVITIES : [];
    if (Object.hasOwn(ACTIVITIES, name)) return name as Activity;
    throw new InvalidArgumentError(`"${name}" is none of ${ALL_ACTIVITIES.join(', ')}, all and none.`);
  });
}

export function moreNames(text: string, earlier: string[] = []): string[] {
  if (!splitNames(text).length) throw new InvalidArgumentError('It must be names with commas between.');
  return [...earlier, ...splitNames(text)];
}

export function moreOffsets(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, offset = ''] = /^(.+)=(.*)$/.exec(text) ?? [];
  const ns = parseOffset(offset);
  if (!name || ns === undefined) throw new InvalidArgumentError(`It must be a rank or a file, "=", and ${TIME_HELP}.`);
  return { ...earlier, [name]: ns };
}

export function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 to 999999999.');
  return Number(text);
}

export function rate(text: string): number {
  const parsed = parseRate(text);
  if (!parsed) throw new InvalidArgumentError(`It must be ${RATE_HELP}.`);
  return parsed;
}

export function moreScales(text: string, all: [string, number][] = []): [string, number][] {
  const [, what, factor] = /^(.+)=(\d{1,6}\.?\d*|\.\d+)$/s.exec(text) ?? [];
  if (!what) throw new InvalidArgumentError('It must be a name, = and a factor, such as gemm=0.5.');
  return [...all, [what, Number(factor)]];
}

export function morePresets(name: string, all: string[] = []): string[] {
  if (!Object.hasOwn(PRESETS, name))
    throw new InvalidArgumentError(`It must be one of ${Object.keys(PRESETS).join(', ')}.`);
  return [...all, name];
}

export function rank(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 0 on.');
  return Number(text);
}

export function share(text: string): Share {
  const [index = 0, count = 0] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= count) throw new InvalidArgumentError('It must be I/N with I from 0 to N - 1, such as 0/4.');
  return { index, count };
}

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

export function percent(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)%?$/.test(text)) throw new InvalidArgumentError('It must be a number, such as 5 or 2.5.');
  return Number.parseFloat(text);
}

/** 1 and 2 are taken, and shells give their own meanings to those above 125. */
export function status(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 3 || Number(text) > 125)
    throw new InvalidArgumentError('It must be from 3 to 125.');
  return Number(text);
}

export function steps(text: string): StepChoice {
  const choice = parseSteps(text);
  if (!choice) throw new InvalidArgumentError(`It must be ${STEPS_HELP}.`);
  return choice;
}

export function peaks(text: string): Peaks {
  const parsed = parsePeaks(text);
  if (!parsed) throw new InvalidArgumentError(`It must be ${PEAKS_HELP}.`);
  return parsed;
}

export const moreActivities = (text: string, earlier: Activity[] = []): Activity[] => [...earlier, ...activities(text)];
