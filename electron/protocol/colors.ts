import type { Part } from './insights.ts';
import { KERNEL_CATEGORIES, type KernelCategory } from './kernel-categories.ts';
import { Role } from './roles.ts';
import { STATES, stateOf, WITH_GIL } from './samples.ts';
import type { Settings } from './stored.ts';
import type { TrackId } from './units.ts';

/** Neighbours differ clearly. Each comes in two tones, all with enough contrast under one label colour. */
const HUES = [250, 150, 60, 305, 200, 25, 115, 340, 225, 85, 175, 280];

const GREY = 2 * HUES.length;

export const TONES = GREY + 1;

const hueOf = (tone: number) => (HUES[tone % HUES.length] ?? 0) + (tone < HUES.length ? 0 : 12);

export function sliceColor(tone: number): string {
  if (tone === GREY) return 'light-dark(oklch(0.88 0.01 250), oklch(0.38 0.012 250))';
  const [light, dark] = tone < HUES.length ? ['0.83 0.075', '0.47 0.075'] : ['0.76 0.085', '0.41 0.07'];
  return `light-dark(oklch(${light} ${hueOf(tone)}), oklch(${dark} ${hueOf(tone)}))`;
}

/** The same hue with more contrast, for a slice of a pixel or less. */
export const thinSliceColor = (tone: number): string =>
  tone === GREY
    ? 'light-dark(oklch(0.72 0.01 250), oklch(0.52 0.012 250))'
    : `light-dark(oklch(0.64 0.1 ${hueOf(tone)}), oklch(0.62 0.09 ${hueOf(tone)}))`;

/** Compute is green, communication purple, copies orange, and waiting red. The host is blue. */
const ROLE_TONES: Record<Role, number> = {
  [Role.Other]: 8,
  [Role.Step]: 23,
  [Role.Annotation]: 11,
  [Role.PythonFunction]: 6,
  [Role.FrameworkOp]: 0,
  [Role.ApiCall]: 4,
  [Role.BlockingCall]: 17,
  [Role.Kernel]: 1,
  [Role.Communication]: 15,
  [Role.Copy]: 2,
  [Role.Fill]: 21,
  [Role.DeviceWait]: 5,
  [Role.Derived]: 11,
  [Role.Instant]: 9,
  [Role.Handoff]: 4,
  [Role.Frame]: 6,
  [Role.Sample]: 1,
  [Role.ThreadState]: 1,
};

/** What is no device operation is grey, so that the colours mean one thing. */
const CATEGORY_TONES: Record<KernelCategory, number> = {
  '': GREY,
  'Matrix product': 13,
  Attention: 5,
  Convolution: 12,
  Normalisation: 9,
  Softmax: 7,
  Elementwise: 4,
  Reduction: 11,
  Pooling: 10,
  Indexing: 18,
  'Sort and scan': 19,
  Layout: 8,
  Quantisation: 17,
  Optimiser: 22,
  FFT: 23,
  Communication: 15,
  Copy: 2,
  Fill: 21,
  'Other kernel': 6,
};

/** The key of a sample's or a state's colour is its tone, however other slices are coloured. */
export function toneOfState(name: string): number {
  if (name === STATES.running + WITH_GIL) return 10;
  const tones = {
    [STATES.running]: 13,
    [STATES.ready]: 14,
    [STATES.asleep]: GREY,
    [STATES.off]: GREY,
    [STATES.awaitingGil]: 17,
  };
  return tones[stateOf(name)];
}

/** `category` is a place in `KERNEL_CATEGORIES`. */
export const toneOfCategory = (category: number): number => CATEGORY_TONES[KERNEL_CATEGORIES[category] ?? ''];

export function toneOf(
  colorBy: Settings['colorBy'],
  colorKey: number,
  role: Role,
  category: number,
  track: TrackId,
): number {
  if (role === Role.Sample || role === Role.ThreadState) return colorKey;
  if (colorBy === 'category') return toneOfCategory(category);
  return colorBy === 'role' ? ROLE_TONES[role] : (colorBy === 'name' ? colorKey : Math.abs(track)) % GREY;
}

export const PART_COLORS: Record<Part, string> = {
  computeNs: 'var(--compute)',
  exposedCommunicationNs: 'var(--communication)',
  exposedCopyNs: 'var(--copy)',
  otherWorkNs: 'var(--host)',
  unrecordedNs: 'var(--unrecorded)',
  waitingForHostNs: 'var(--waiting)',
  queuedNs: 'var(--queued)',
  unexplainedIdleNs: 'var(--unexplained)',
};
