import './Overview.css';
import { TriangleAlert } from 'lucide-react';
import type { Selection } from '../../../electron/protocol/analysis.ts';
import { PART_COLORS } from '../../../electron/protocol/colors.ts';
import {
  type Assessment,
  type DeviceBreakdown,
  describeGain,
  describeNoFindings,
  type Finding,
  HEALTHY,
  type HostThread,
  PART_KEYS,
  PARTS,
} from '../../../electron/protocol/insights.ts';
import { markdownText } from '../../../electron/protocol/markdown.ts';
import type { Preset, Target } from '../../../electron/protocol/prediction.ts';
import { countOf, formatDuration, formatPercent } from '../../../electron/protocol/units.ts';
import { MarkdownButton } from '../../components/MarkdownButton.tsx';
import { showEvidence } from '../../state/analysis.ts';
import { showTab, usePanels } from '../../state/panels.ts';
import type { TraceSession } from '../../state/trace.ts';
import { AlsoDetails } from '../Details.tsx';
import { describeRange } from '../range.tsx';
import { DeviceTime } from './DeviceTime.tsx';
import { Leads } from './Leads.tsx';
import { ShareBar } from './ShareBar.tsx';
import { useAssessment } from './use-assessment.ts';
import { WhatIfButton } from './WhatIfButton.tsx';
import { Answered, WindowBar } from './WindowBar.tsx';

/** The line that says what copied findings are about. */
const subjectOf = (session: TraceSession, selection: Selection) =>
  `**${markdownText(`${session.name} · ${describeRange(selection, session)}`)}**\n\n`;

const inFull = (finding: Finding) => [finding.text, finding.advice, describeGain(finding)].filter(Boolean).join(' ');

function asMarkdown({ findings, warnings }: Assessment): string {
  const lines = [
    ...findings.map((finding, at) => `${at + 1}. ${markdownText(inFull(finding))}`),
    ...(findings.length ? [] : [`Findings: ${markdownText(describeNoFindings(warnings))}`]),
    ...warnings.map(({ text }) => `\n**Warning:** ${markdownText(text)}`),
  ];
  return `${lines.join('\n')}\n`;
}

/** From this height of the panel on, device time and the details of the selection go below the Overview. */
const ROOMY_PX = 390;

/** The leads read every source, and would hold up a large job's other answers. */
const MAX_SOURCES_WITH_LEADS = 16;

export function Overview({ session }: { session: TraceSession }) {
  const asked = useAssessment(session);
  const { totals, isLive } = session.overview;
  const isRoomy = usePanels((state) => state.heightPx >= ROOMY_PX) && totals.deviceOps > 0 && !isLive;
  return (
    <div className="answers" data-roomy={isRoomy}>
      <Findings session={session} asked={asked} />
      {isRoomy && (
        <div className="companions">
          {/* The table waits, so that it takes no time from the findings. */}
          <section aria-label="Device time">{asked.answer && <DeviceTime session={session} isBare />}</section>
          <AlsoDetails session={session} />
        </div>
      )}
    </div>
  );
}

const PRESETS_BY_KIND: Record<string, Preset> = {
  'launch-bound': 'no-host-overhead',
  'exposed-communication': 'overlapped-communication',
  straggler: 'no-stragglers',
};

function targetOf({ kind, index = 0 }: Finding, selection: Selection): Target {
  const preset = PRESETS_BY_KIND[kind];
  return preset ? { kind: 'preset', preset } : { kind: 'evidence', evidence: { kind: 'finding', selection, index } };
}

function Findings({ session, asked }: { session: TraceSession; asked: ReturnType<typeof useAssessment> }) {
  const { selection = session.overview.bounds } = asked.answer ?? {};
  const link = ({ text, index }: Finding, title: string) => (
    <button
      type="button"
      onClick={() =>
        index === undefined ? showTab('problems') : showEvidence(title, { kind: 'finding', selection, index })
      }
    >
      {text.replace(/(?<=\d) (?=[nµm]?s\b)/g, '\u00a0')}
    </button>
  );
  return (
    <div className="sheet">
      <header>
        <WindowBar session={session} hasHint follows />
        <span className="csv-buttons">
          <MarkdownButton
            disabled={!asked.answer}
            text={() => (asked.answer ? subjectOf(session, selection) + asMarkdown(asked.answer) : '')}
          />
        </span>
      </header>
      <Answered asked={asked}>
        {({ devices, findings, warnings, threads, isHealthy, caveat, afterWarmUp }) => (
          <div className="overview">
            <section aria-label="Findings">
              {isHealthy && <p className="healthy">{HEALTHY}</p>}
              <ol>
                {findings.map((finding, place) => (
                  <li key={finding.text}>
                    {link(finding, `Finding ${place + 1}`)}
                    <MarkdownButton
                      label={`Copy finding ${place + 1} as Markdown`}
                      text={() => `${subjectOf(session, selection)}${markdownText(inFull(finding))}\n`}
                    />
                    <p className="advice">
                      {finding.gainPercent !== undefined && <strong title={caveat}>{describeGain(finding)} </strong>}
                      {finding.advice}{' '}
                      {finding.index !== undefined && finding.gainPercent !== undefined && (
                        <WhatIfButton
                          title={finding.text}
                          target={targetOf(finding, selection)}
                          afterWarmUp={afterWarmUp}
                        />
                      )}
                    </p>
                  </li>
                ))}
              </ol>
              {!findings.length && <p className="muted">Findings: {describeNoFindings(warnings)}</p>}
              {!session.overview.isLive && session.overview.sources.length <= MAX_SOURCES_WITH_LEADS && (
                <Leads session={session} />
              )}
              {warnings.map((warning) => (
                <p key={warning.kind} className="warning">
                  <TriangleAlert size={13} aria-label="Warning" />
                  {link(warning, 'Warning')}
                </p>
              ))}
            </section>
            <section aria-label={devices.length ? 'Devices' : 'Threads'}>
              {devices.map((device) => (
                <Device key={device.device} figures={device} selection={selection} />
              ))}
              {!devices.length && <Threads threads={threads} spanNs={selection.endNs - selection.startNs} />}
              {caveat && <p className="muted caveat">{caveat}</p>}
            </section>
          </div>
        )}
      </Answered>
    </div>
  );
}

function Device({ figures, selection }: { figures: DeviceBreakdown; selection: Selection }) {
  const { device, name, model, spanNs, idlePercent, operations } = figures;
  return (
    <article>
      <p className="heading">
        <strong className="number">
          {name} is {formatPercent(idlePercent)} idle
        </strong>
        <span className="ellipsis muted">
          {countOf(operations, 'operation')} in {formatDuration(spanNs, 1)}
          {model && ` · ${model}`}
        </span>
      </p>
      <ShareBar
        shares={PART_KEYS.map((part) => ({
          title: PARTS[part],
          color: PART_COLORS[part],
          ns: figures[part],
          choose: () => showEvidence(`${name}: ${PARTS[part]}`, { kind: 'part', selection, device, part }),
        }))}
      />
    </article>
  );
}

function Threads({ threads, spanNs }: { threads: HostThread[]; spanNs: number }) {
  return (
    <>
      <p className="muted">There is no device work here.{threads.length > 0 && ' The busiest threads:'}</p>
      {threads.map(({ name, busyNs, slices }) => (
        <p key={name} className="thread">
          <span className="ellipsis" title={name}>
            {name}
          </span>
          <meter value={busyNs} max={spanNs || 1} />
          <span className="number">{formatDuration(busyNs, 1)}</span>
          <span className="number muted">{countOf(slices, 'slice')}</span>
        </p>
      ))}
    </>
  );
}
