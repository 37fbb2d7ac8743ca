import type { Column } from './analysis.ts';
import type { Breakdown } from './insights.ts';
import { countOf, formatDuration, formatPercent, type Nanoseconds } from './units.ts';

/** What a trace's times are means of: its steps, the repetitions of its loop, or the whole trace as one. */
export type Unit = 'step' | 'repetition' | 'whole';

/** Ranges of steps, by the numbers in their names. The repetitions of a loop count from 1. */
export type StepChoice = [first: number, last: number][];

export const STEPS_HELP = 'numbers and ranges with commas between, such as 3-7 or 2,4,9-';

export function parseSteps(text: string): StepChoice | undefined {
  const choice = text.split(',').map((part): StepChoice[number] => {
    const [, first, dash, last] = /^\s*(\d+)\s*([-–]?)\s*((?<=\D)\d+)?\s*$/.exec(part) ?? [];
    const isOpen = Boolean(dash) && last === undefined;
    return [Number(first), isOpen ? Number.MAX_SAFE_INTEGER : Number(dash ? last : last === undefined ? first : '?')];
  });
  return choice.every(([first, last]) => first <= last) ? choice : undefined;
}

export interface Entry {
  phase: string;
  op: string;
  shape: string;
  kernel: string;
  shortKernel: string;
  timeNs: number;
  count: number;
}

/** A repetition holds `stride` runs of the kernel or op `anchor`. */
export interface LoopFacts {
  anchor: string;
  stride: number;
  /** Whether some kernels or ops run only outside the loop. */
  hasOtherWork: boolean;
  /** Whether such work comes both before and after the loop, as it does around the layers of one pass. */
  isEnclosed: boolean;
  /** The passes of another kind, such as prefills among decodes: their count, and by how much their mean is longer. */
  oddPasses: { count: number; extraNs: Nanoseconds };
}

/** A trace by one unit. Times and counts are means for one unit and device. */
export interface Measure {
  unit: Unit;
  /** Of each unit of the first process. */
  stepsNs: Nanoseconds[];
  /** The number that chooses each of `stepsNs`. None if those are only means. */
  numbers: number[];
  stepNs: Nanoseconds;
  /** The standard deviations of step time and of device time, if there are two units or more. */
  spreadsNs?: [step: Nanoseconds, work: Nanoseconds];
  /** Missing without device work. The entries then have the host's self time, as ops. */
  breakdown?: Breakdown;
  entries: Entry[];
  loop?: LoopFacts;
}

/** All that one engine needs of another's trace to compare with it. */
export interface Profile {
  setUp: Record<string, string>;
  /** By step if it has steps. Otherwise by repetition if it has a loop, and as a whole. */
  measures: Measure[];
  /** Why it cannot be judged, each as the end of a sentence. */
  faults: string[];
  /** What it lacks that is not compared, in the same form. */
  warnings: string[];
  figures: ComparedFigures[];
}

/** One figure of a declared analysis, such as a rate, for its largest rows. */
export interface ComparedFigures {
  /** Such as "roofline.tflops". */
  key: string;
  title: string;
  type: Column['type'];
  values: [name: string, value: number][];
}

/** The rows that both sides have, in the order of the second side's analysis. */
export interface FigureChanges extends Omit<ComparedFigures, 'values'> {
  rows: { name: string; before: number; after: number; changePercent: number }[];
}

export const formatPercentChange = (percent: number): string =>
  percent ? (percent > 0 ? '+' : '−') + formatPercent(Math.abs(percent)) : '';

export interface Change {
  name: string;
  beforeNs: Nanoseconds;
  afterNs: Nanoseconds;
  changeNs: Nanoseconds;
  /** For step time and device time: the larger of the two sides' standard deviations between steps. */
  spreadNs?: Nanoseconds;
  isWithinSpread?: boolean;
}

/** Its name tells its place among the steps that are compared, from "Step 1". */
export interface StepChange extends Change {
  /** The numbers that choose the two steps. */
  beforeStep: number;
  afterStep: number;
}

/** Named by the numbers that choose them, as the user is shown them. */
export const numberedSteps = ({ steps }: Comparison): Change[] =>
  steps.map(({ beforeStep, afterStep, ...change }) => ({
    ...change,
    name: beforeStep === afterStep ? `Step ${beforeStep}` : `Step ${beforeStep} → ${afterStep}`,
  }));

/** A phase has ops, an op has shapes, and a shape has kernels. The largest change comes first. */
export interface ChangeNode extends Change {
  shortName?: string;
  beforeCount: number;
  afterCount: number;
  children: ChangeNode[];
}

/** How many names or pairs each side has, how many of them both have, and those ones' share of each side's time. */
export interface Coverage {
  before: number;
  after: number;
  matched: number;
  beforePercent: number;
  afterPercent: number;
}

export interface Comparison {
  /** What the means are of, and how many of them each side has. */
  basis: Record<'before' | 'after', { unit: Unit; count: number }>;
  /** Why the changes cannot be trusted. With any, neither side is judged to be slower. */
  doubts: { side: 'before' | 'after'; text: string }[];
  /** What the reader should know, though the verdict stands. */
  warnings: Comparison['doubts'];
  /** Step time and device time, and then the breakdown. */
  totals: Change[];
  steps: StepChange[];
  phases: ChangeNode[];
  /** The same without phases. */
  ops: ChangeNode[];
  coverage: { opsAndShapes: Coverage; kernels: Coverage };
  /** Rates, modules, inference, bandwidth and memory. */
  figures: FigureChanges[];
  /** Only what differs. */
  setUp: { name: string; before: string; after: string }[];
}

export const formatChange = (ns: Nanoseconds): string => (ns > 0 ? '+' : '') + formatDuration(ns, 1);

export function formatGrowth({ beforeNs, afterNs, changeNs }: Change): string {
  if (!changeNs) return '';
  if (!beforeNs || !afterNs) return afterNs ? 'new' : 'gone';
  return (changeNs > 0 ? '+' : '−') + formatPercent((100 * Math.abs(changeNs)) / beforeNs);
}

const describeSide = ({ unit, count }: Comparison['basis']['before']) =>
  unit === 'whole'
    ? 'the whole trace'
    : unit === 'step'
      ? countOf(count, 'step')
      : `${countOf(count, 'repetition')} of a loop`;

/** What was compared, and how far the first two totals can be trusted. */
export function describeBasis({ basis: { before, after }, totals }: Comparison): string[] {
  const isWhole = before.unit === 'whole' && after.unit === 'whole';
  const within = totals.flatMap(({ name, changeNs, spreadNs = 0, isWithinSpread }) =>
    changeNs && isWithinSpread
      ? `The change in ${name.toLowerCase()} is within the spread between steps, ±${formatDuration(spreadNs, 1)}.`
      : [],
  );
  const opening = isWhole
    ? 'The traces are compared whole.'
    : `Before: ${describeSide(before)}. After: ${describeSide(after)}.`;
  return [opening, ...within];
}

export const describeCoverage = (
  what: string,
  { matched, before, after, beforePercent, afterPercent }: Coverage,
): string =>
  `${what}: ${matched} in common, of ${before} before and ${after} after. They hold ${formatPercent(beforePercent)} of the time before and ${formatPercent(afterPercent)} after.`;
