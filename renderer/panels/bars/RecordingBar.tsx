import '../../components/Menu.css';
import '../Recording.css';
import * as Menu from '@radix-ui/react-dropdown-menu';
import { ArrowRightToLine, Check, Eraser, ListChecks, type LucideIcon, Pause, Play, Save, Square } from 'lucide-react';
import { type ComponentProps, useEffect, useRef } from 'react';
import { COMMANDS, type CommandId } from '../../../electron/protocol/commands.ts';
import {
  ACTIVITIES,
  ALL_ACTIVITIES,
  describeExit,
  describeStragglers,
  type RecordingStatus,
} from '../../../electron/protocol/recording.ts';
import type { RecordingState } from '../../../electron/protocol/shell.ts';
import { formatBytes, formatCount } from '../../../electron/protocol/units.ts';
import { runCommand } from '../../state/commands.ts';
import { describeKey } from '../../state/keyboard.ts';
import { showTab } from '../../state/panels.ts';
import { shell, useShell } from '../../state/shell.ts';
import type { TraceSession } from '../../state/trace.ts';
import { useView } from '../../state/view.ts';

const RATE_OVER_MS = 1500;

const PHASES = { delayed: 'Waiting for the delay', recording: 'Recording', paused: 'Paused', over: 'Duration is over' };

export function RecordingBar({ session }: { session: TraceSession }) {
  const recording = useShell((state) => state.recording);
  if (!recording) return null;
  const { status } = recording;
  const loss = session.overview.problems.find(({ kind }) => kind === 'reported-loss')?.first?.excerpt;
  return (
    <section className="recording-bar" aria-label="Recording" data-phase={status?.phase}>
      {status && status.phase !== 'ended' ? (
        <Running
          key={session.id}
          status={status}
          title={PHASES[status.phase]}
          events={session.overview.totals.events}
        />
      ) : (
        <Ended recording={recording} loss={loss} />
      )}
    </section>
  );
}

function Running({ status, title, events }: { status: RecordingStatus; title: string; events: number }) {
  const isFollowing = useView((view) => view.followedNs !== undefined);
  const isPaused = status.phase === 'paused';
  const rate = useRate(events);
  return (
    <>
      <p className="phase">
        <strong>{title}</strong>
        <span className="muted number">{(status.elapsedNs / 1e9).toFixed(1)} s</span>
      </p>
      <Action id="pause-recording" icon={isPaused ? Play : Pause} disabled={status.phase === 'over'}>
        {isPaused ? 'Resume' : 'Pause'}
      </Action>
      <Action id="stop-recording" icon={Square}>
        Stop
      </Action>
      <Action id="clear-recording" icon={Eraser}>
        Clear
      </Action>
      <ActivityMenu status={status} />
      <Action id="follow" icon={ArrowRightToLine} aria-pressed={isFollowing}>
        Follow
      </Action>
      <p className="recording-figures muted number">
        <span>{formatCount(Math.round(Number(rate.toPrecision(3))))} events/s</span>
        <span className="ellipsis">
          {formatBytes(status.usedBytes)} of {formatBytes(status.limitBytes)}
        </span>
        <Drops status={status} />
      </p>
    </>
  );
}

function Ended({
  recording: { program, status, isSaved, whyEmpty, output, stillRunning },
  loss,
}: {
  recording: RecordingState;
  /** What an adapter or the sampler says that it could not record. */
  loss?: string;
}) {
  const exit = status?.wasStopped ? undefined : status?.exit;
  const needsExplaining = Boolean(output && (whyEmpty || exit?.code));
  const missing = loss ?? (whyEmpty && `Nothing was recorded: ${whyEmpty}.`);
  useEffect(() => void (needsExplaining && showTab('output')), [needsExplaining]);
  return (
    <>
      <p className="phase">
        <strong className="ellipsis">{program}</strong>
        <span className={exit?.code || exit?.signal ? 'failure' : undefined}>
          {exit ? describeExit(exit) : status ? 'was stopped' : 'was recovered'}
        </span>
        {status && <span className="muted number">after {(status.elapsedNs / 1e9).toFixed(1)} s</span>}
      </p>
      {missing && (
        <span className="ellipsis failure" title={missing}>
          {missing}
        </span>
      )}
      {Boolean(stillRunning) && <span className="ellipsis muted">({describeStragglers(stillRunning ?? 0)})</span>}
      <p className="recording-figures muted number">
        {status && <Drops status={status} />}
        <span>{isSaved ? 'Saved' : 'Not saved'}</span>
      </p>
      <Action id="save-recording" icon={Save} className={isSaved || whyEmpty ? 'button' : 'button primary'}>
        Save…
      </Action>
    </>
  );
}

function Drops({ status: { dropped, whyNoGrowth } }: { status: RecordingStatus }) {
  const cause = `: ${whyNoGrowth ?? 'limit reached'}`;
  return (
    <span className={dropped ? 'failure' : undefined}>{`${formatCount(dropped)} dropped${dropped ? cause : ''}`}</span>
  );
}

function Action({
  id,
  icon: Icon,
  children,
  ...button
}: { id: CommandId; icon: LucideIcon } & ComponentProps<'button'>) {
  const { label, keys: [key] = [] } = COMMANDS[id];
  const title = key ? `${label} (${describeKey(key)})` : label;
  return (
    <button type="button" className="button" title={title} onClick={() => runCommand(id)} {...button}>
      <Icon size={13} />
      {children}
    </button>
  );
}

function ActivityMenu({ status }: { status: RecordingStatus }) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button">
        <ListChecks size={13} />
        Activities
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" align="start">
          {ALL_ACTIVITIES.map((activity) => (
            <Menu.CheckboxItem
              key={activity}
              checked={status.activities.includes(activity)}
              onCheckedChange={(isOn) => shell.setActivity(activity, isOn)}
              onSelect={(event) => event.preventDefault()}
            >
              <Check size={13} />
              {ACTIVITIES[activity].label}
            </Menu.CheckboxItem>
          ))}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

/** Events a second, lately. The bar renders several times a second, and each time is a sample. */
function useRate(events: number): number {
  const samples = useRef<{ atMs: number; events: number }[]>([]);
  const atMs = performance.now();
  useEffect(() => {
    samples.current = [...samples.current.filter((sample) => sample.atMs > atMs - RATE_OVER_MS), { atMs, events }];
  });
  const [first] = samples.current;
  return first && atMs > first.atMs + RATE_OVER_MS / 4 ? ((events - first.events) * 1000) / (atMs - first.atMs) : 0;
}
