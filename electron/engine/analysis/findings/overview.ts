// The Overview's parts, as analyses.

import type { Finding } from '../../../protocol/insights.ts';
import { describeGain, describeNoFindings, HEALTHY } from '../../../protocol/insights.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import type { Columns } from '../groups.ts';
import { assess } from './assess.ts';

const FINDING: Columns<Omit<Finding, 'index'>> = [
  ['kind', '', 'text'],
  ['text', 'Finding', 'name'],
  ['timeNs', 'Time', 'duration'],
];

const assessed = async ({ shared }: Question) => (await shared(assess)).assessment;
const rowsOf = (all: Finding[]) => all.map(({ index: _, ...fields }) => ({ fields }));

export const findings = declareAnalysis({
  name: 'findings',
  title: 'Findings',
  noun: 'finding',
  whenEmpty: 'There are no findings.',
  columns: [...FINDING, ['advice', '', 'text'], ['gainPercent', '', 'percent'], ['assumes', '', 'text']],
  sortedBy: 'timeNs',
  rowsInReport: 'all',
  layout: 'numbered sentences',
  rows: async (question: Question) =>
    rowsOf((await assessed(question)).findings).map(({ fields }) => ({
      fields,
      shortName: [fields.text, fields.advice, describeGain(fields)].filter(Boolean).join(' '),
    })),
  async preface(question, rows) {
    const { warnings: all, isHealthy, caveat } = await assessed(question);
    const sentences = [...(isHealthy ? [HEALTHY] : []), ...(rows.length ? [] : [describeNoFindings(all)])];
    return { sentences, footnote: caveat, figures: { isHealthy } };
  },
  json: (rows, figures) => ({ findings: rows, ...figures }),
});

export const warnings = declareAnalysis({
  name: 'warnings',
  title: 'Warnings',
  noun: 'warning',
  whenEmpty: 'There are no warnings.',
  columns: FINDING,
  sortedBy: 'timeNs',
  rowsInReport: 'all',
  layout: 'sentences',
  rows: async (question: Question) => rowsOf((await assessed(question)).warnings),
});

export const deviceBreakdowns = declareAnalysis({
  name: 'devices',
  title: 'Devices',
  noun: 'device',
  whenEmpty: 'There is no device work here.',
  columns: [
    ['name', 'Device', 'name'],
    ['spanNs', 'Span', 'duration'],
    ['computeNs', 'Compute', 'duration'],
    ['exposedCommunicationNs', 'Exposed comm.', 'duration'],
    ['exposedCopyNs', 'Copies', 'duration'],
    ['otherWorkNs', 'Other work', 'duration'],
    ['unrecordedNs', 'Unrecorded', 'duration'],
    ['idleNs', 'Idle', 'duration'],
    ['idlePercent', 'Idle share', 'percent'],
    ['waitingForHostNs', 'Waiting for host', 'duration'],
    ['queuedNs', 'Queued', 'duration'],
    ['unexplainedIdleNs', 'Launch unknown', 'duration'],
    ['beforeSpanNs', 'Before the span', 'duration'],
    ['device', '', 'count'],
    ['communicationNs', '', 'duration'],
    ['operations', '', 'count'],
    ['model', '', 'text'],
    ['rank', '', 'count'],
  ],
  sortedBy: 'idleNs',
  rowsInReport: 'all',
  rows: async (question: Question) => (await assessed(question)).devices.map((fields) => ({ fields })),
});

export const busiestThreads = declareAnalysis({
  name: 'threads',
  title: 'There is no device work. The busiest threads',
  noun: 'thread',
  whenEmpty: 'Threads are listed where there is no device work.',
  columns: [
    ['name', 'Thread', 'name'],
    ['busyNs', 'Busy', 'duration'],
    ['slices', 'Slices', 'count'],
  ],
  sortedBy: 'busyNs',
  rowsInReport: 'all',
  rows: async (question: Question) => (await assessed(question)).threads.map((fields) => ({ fields })),
});
