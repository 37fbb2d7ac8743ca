import type { Step } from '../../../protocol/insights.ts';
import { roundRate } from '../../../protocol/work.ts';
import { remember } from '../../import/remember.ts';
import { itemAt } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { listSteps } from '../devices/list-steps.ts';
import { hasInference } from '../devices/steps.ts';
import { nameIn } from '../findings/finding.ts';
import { Group, percentOf } from '../groups.ts';
import type { Loop } from '../loops/loop.ts';
import { loopsOf } from '../loops/repetitions.ts';
import type { StepWork } from './work-done.ts';
import { workOfSteps } from './work-done.ts';

export const stepsInWindow = declareAnalysis({
  name: 'steps',
  title: 'Steps',
  noun: 'step',
  whenEmpty: 'This trace has no steps and no loop. PyTorch writes a step for each call of profiler.step().',
  columns: [
    ['name', 'Step', 'name'],
    ['device', 'Device', 'text'],
    ['durationNs', 'On the host', 'duration'],
    ['spanNs', 'Span', 'duration'],
    ['idleNs', 'Idle', 'duration'],
    ['computeNs', 'Compute', 'duration'],
    ['exposedCommunicationNs', 'Exposed comm.', 'duration'],
    ['exposedCopyNs', 'Copies', 'duration'],
    ['otherWorkNs', 'Other work', 'duration'],
    ['startNs', 'Start', 'time'],
    ['unrecordedNs', 'Unrecorded', 'duration'],
    ['beforeSpanNs', 'Before its span', 'duration'],
    ['operations', '', 'count'],
    ['communicationNs', '', 'duration'],
    ['waitingForHostNs', '', 'duration'],
    ['queuedNs', '', 'duration'],
    ['unexplainedIdleNs', '', 'duration'],
    ['phase', 'Phase', 'text'],
    ['tokens', 'Tokens', 'count'],
    ['requests', '', 'count'],
    ['flops', '', 'number'],
    ['tflops', 'TFLOP/s', 'rate'],
    ['flopsPercent', 'Of peak', 'percent'],
    ['modelledPercent', 'Has a model', 'percent'],
  ],
  sortedBy: 'startNs',
  rowsInReport: 'all in JSON',
  async rows({ job, loaded, shared }: Question) {
    const steps = await shared(listSteps);
    const works = await workOfSteps(job, loaded, steps);
    return steps.map(({ slice: _, title, ...step }, at) => ({
      fields: { ...step, ...utilisationOf(step, works[at]) },
      shortName: title,
    }));
  },
  async preface({ job, trace }, rows) {
    const loop = rows.length && !mirrorsOf(trace).steps.size ? (await loopsOf(job, trace))[0]?.loop : undefined;
    const isPartial = rows.some(({ fields }) => fields.tflops && (fields.modelledPercent ?? 0) < WELL_MODELLED_PERCENT);
    const partial = 'TFLOP/s counts only the ops that have a model, so the true rate can be higher.';
    return { sentences: [...(loop ? [explainRepetitions(trace, loop)] : []), ...(isPartial ? [partial] : [])] };
  },
});

const WELL_MODELLED_PERCENT = 90;

function explainRepetitions(trace: Trace, { anchorLabel, isEnclosed }: Loop): string {
  const doubt = isEnclosed ? ' Other work comes before and after them, so they may be the layers of one pass.' : '';
  const start = nameIn(trace, itemAt(trace.labels, anchorLabel));
  return `No annotation marks steps. These are the repetitions of the outermost loop, each from ${start} on.${doubt}`;
}

/** The time in which a step's work can have run. */
const ownTimeOf = ({ spanNs, unrecordedNs, beforeSpanNs = 0 }: Omit<Step, 'title'>) =>
  spanNs - unrecordedNs + beforeSpanNs;

type Utilisation = Partial<Record<'flops' | 'tflops' | 'flopsPercent' | 'modelledPercent', number>>;

/** A step's FLOPs over its whole span, idle time included. */
function utilisationOf(step: Omit<Step, 'title'>, work?: StepWork): Utilisation {
  const ns = ownTimeOf(step);
  if (!work?.flops || !ns) return {};
  const { flops, atPeakNs, modelledNs, allNs } = work;
  return {
    flops,
    tflops: roundRate(flops / ns / 1000),
    flopsPercent: Number.isNaN(atPeakNs) ? undefined : percentOf(atPeakNs, ns),
    modelledPercent: allNs ? percentOf(modelledNs, allNs) : undefined,
  };
}

export const inference = declareAnalysis({
  name: 'inference',
  title: 'Inference',
  noun: 'row',
  whenEmpty: 'No step here has the annotations of vLLM or SGLang.',
  columns: [
    ['phase', 'Phase', 'text'],
    ['requests', 'Batch', 'count'],
    ['steps', 'Steps', 'count'],
    ['tokens', 'Tokens', 'count'],
    ['totalNs', 'Time', 'duration'],
    ['stepNs', 'Per step', 'duration'],
    ['perTokenNs', 'Per token', 'duration'],
    ['tokensPerS', 'Tokens/s', 'rate'],
    ['idlePercent', 'Idle', 'percent'],
  ],
  sortedBy: 'totalNs',
  appliesTo: hasInference,
  rows: listInference,
  preface: (_, rows) => ({
    sentences: rows.length
      ? ['A step takes its span on the device. In a decode step, each request waits that long for its next token.']
      : [],
  }),
  compared: [{ figure: 'stepNs', nameOf: ({ phase, requests }) => `${phase}, batch of ${requests}` }],
});

/** The ranks of an engine share each batch, so counts and times are means over the devices. */
async function listInference({ trace, shared }: Question) {
  const byBatch = new Map<string, Step[]>();
  for (const step of hasInference(trace) ? await shared(listSteps) : [])
    if (step.phase && ownTimeOf(step)) remember(byBatch, `${step.phase} ${step.requests}`, () => []).push(step);
  const rows = Array.from(byBatch.values(), (steps) => {
    const devices = new Set(steps.map(({ device }) => device)).size;
    const sumOf = (figure: (step: Step) => number) => steps.reduce((sum, step) => sum + figure(step), 0) / devices;
    const [count, tokens, totalNs] = [sumOf(() => 1), sumOf((step) => step.tokens ?? Number.NaN), sumOf(ownTimeOf)];
    const group = new Group();
    for (const step of steps) group.add(step.slice ?? 0, ownTimeOf(step));
    const { phase, requests } = itemAt(steps, 0);
    const perToken = tokens
      ? {
          tokens: Math.round(tokens),
          perTokenNs: Math.round(totalNs / tokens),
          tokensPerS: roundRate((1e9 * tokens) / totalNs),
        }
      : {};
    const times = {
      totalNs: Math.round(totalNs),
      stepNs: Math.round(totalNs / count),
      idlePercent: percentOf(
        sumOf((step) => step.idleNs),
        totalNs,
      ),
    };
    return { fields: { phase, requests, steps: Math.round(count), ...times, ...perToken }, group };
  });
  return rows.sort((a, b) => b.fields.totalNs - a.fields.totalNs);
}
