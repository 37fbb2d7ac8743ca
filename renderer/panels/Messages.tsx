import './Messages.css';
import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { useEffect } from 'react';
import type { Notice, Task } from '../../electron/protocol/shell.ts';
import { countOf, formatBytes, formatDuration } from '../../electron/protocol/units.ts';
import { IconButton } from '../components/IconButton.tsx';
import { showDialog } from '../state/panels.ts';
import { useLink } from '../state/server-link.ts';
import { shell, useShell } from '../state/shell.ts';
import type { TraceSession } from '../state/trace.ts';

const SUCCESS_SHOWN_MS = 6000;
const MAX_OFFERED = 3;

export function Messages() {
  const task = useShell((state) => state.task);
  const notice = useShell((state) => state.notice);
  if (task) return <TaskCard task={task} />;
  return notice && <NoticeCard notice={notice} />;
}

function TaskCard({ task: { kind, name, progress } }: { task: Task }) {
  const title = `${{ open: 'Opening', export: 'Exporting', save: 'Saving', align: 'Aligning' }[kind]} ${name}`;
  const isBrief = kind === 'save' || kind === 'align';
  const percent = progress?.fraction === undefined ? '' : `${Math.floor(progress.fraction * 100)}% · `;
  return (
    <section className="message" aria-label={title}>
      <div>
        <strong className="ellipsis">{title}</strong>
        <progress aria-label={title} value={progress || isBrief ? progress?.fraction : 0} />
        <span className="muted number">
          {progress
            ? `${progress.stage === 'indexing' ? 'Indexing ' : percent}${countOf(progress.events, 'event')}`
            : !isBrief && 'Starting'}
        </span>
      </div>
      <button type="button" className="button outlined" disabled={isBrief} onClick={() => shell.cancelTask()}>
        Cancel
      </button>
    </section>
  );
}

function NoticeCard({ notice: { kind, title, text, offersRange } }: { notice: Notice }) {
  useEffect(() => {
    if (kind === 'error') return;
    const timer = setTimeout(() => shell.setNotice(), SUCCESS_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [kind]);
  return (
    <section className="message" role={kind === 'error' ? 'alert' : 'status'}>
      {kind === 'error' ? (
        <CircleAlert size={17} color="var(--loss)" />
      ) : (
        <CircleCheck size={17} color="var(--success)" />
      )}
      <div className="selectable">
        <strong>{title}</strong>
        {text}
      </div>
      {offersRange && <RangeButton>Load a time range…</RangeButton>}
      <IconButton icon={X} label="Dismiss" onClick={() => shell.setNotice()} />
    </section>
  );
}

export function RangeButton({ children }: { children: string }) {
  return (
    <button type="button" className="button outlined" onClick={() => showDialog({ kind: 'load-range' })}>
      {children}
    </button>
  );
}

/** For a trace that is not all there. */
export function PartBanner({ session: { isPreview, overview } }: { session: TraceSession }) {
  const { part, bounds, totals } = overview;
  const at = (timeNs: number) => formatDuration(timeNs - bounds.startNs);
  if (!isPreview && !part) return null;
  return (
    <div className="banner" role="status">
      {part
        ? `Only ${at(part.startNs)} to ${at(part.endNs)} of ${at(bounds.endNs)} is loaded${totals.deviceOps ? ', with its surroundings' : ''}.`
        : `These are the first ${countOf(totals.events, 'event')} of the file, while the rest loads.`}
      {part && <RangeButton>Another range…</RangeButton>}
      {part && (
        <button type="button" className="button outlined" onClick={() => shell.loadRange()}>
          Load all
        </button>
      )}
    </div>
  );
}

const BANNERS = {
  'changed-on-disk': 'This file has changed on disk. The timeline shows it as it was.',
  'engine-stopped':
    'The engine stopped unexpectedly, perhaps for lack of memory. Nothing more can be drawn or selected.',
};

export function TraceBanner() {
  const status = useShell((state) => state.trace?.status ?? 'ready');
  const autoReload = useShell((state) => state.settings.autoReload);
  if (status === 'ready') return null;
  return (
    <div className="banner" role="status">
      {BANNERS[status]}
      <button type="button" className="button outlined" onClick={() => shell.reload()}>
        Reload
      </button>
      {status === 'changed-on-disk' && (
        <label>
          <input
            type="checkbox"
            checked={autoReload}
            onChange={() => shell.changeSettings({ autoReload: !autoReload })}
          />{' '}
          Always, without asking
        </label>
      )}
    </div>
  );
}

export function LinkBanner() {
  return (
    useLink((state) => state.isDown) && (
      <div className="banner" role="status">
        The link to the server is down. This page carries on when the server and the tunnel are back. If the server was
        started anew, open its new address.
      </div>
    )
  );
}

/** What a Warpline that was killed left behind. */
export function RecoveryBanners() {
  const interrupted = useShell((state) => state.interrupted);
  return interrupted.slice(0, MAX_OFFERED).map(({ id, name, startedAt, bytes }) => (
    <div className="banner" role="status" key={id}>
      <span>
        A recording was interrupted: <strong>{name}</strong>, {formatBytes(bytes)}, from{' '}
        {new Date(startedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}.
      </span>
      <button type="button" className="button outlined" onClick={() => shell.recoverRecording(id)}>
        Recover
      </button>
      <button type="button" className="button outlined" onClick={() => shell.discardInterrupted(id)}>
        Delete
      </button>
    </div>
  ));
}
