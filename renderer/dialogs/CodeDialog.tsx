import './CodeDialog.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { Download, X } from 'lucide-react';
import { useCallback, useEffect, useRef } from 'react';
import type { SliceDetails } from '../../electron/protocol/engine.ts';
import { formatBytes } from '../../electron/protocol/units.ts';
import { download } from '../components/download.ts';
import { IconButton } from '../components/IconButton.tsx';
import { useAnswer } from '../components/use-answer.ts';
import { showDialog } from '../state/panels.ts';
import { showError } from '../state/shell.ts';
import { currentEngine } from '../state/trace.ts';
import { type Lines, linesOf } from './code-lines.ts';
import { Modal } from './Modal.tsx';

const LINE_PX = 18;

export function CodeDialog({ kernel, part }: { kernel: SliceDetails; part: string }) {
  const { answer, isStale } = useAnswer(
    useCallback(async () => {
      const bytes = await currentEngine()
        ?.kernelCode(kernel.slice.id, part)
        .catch((error: Error) => void showError(`Cannot show the ${part}`, error.message));
      return bytes && { bytes, lines: linesOf(bytes, kernel.fullName) };
    }, [kernel, part]),
  );
  const code = isStale ? undefined : answer;
  const save = () => code && download(`${part}.${code.lines.isText ? 'txt' : 'bin'}`, new Blob([code.bytes.slice()]));
  return (
    <Modal title="Kernel code" className="code">
      <header>
        <h2 className="ellipsis">{kernel.slice.name}</h2>
        {kernel.code?.map((one) => (
          <button
            key={one.part}
            type="button"
            className="button"
            aria-pressed={one.part === part}
            onClick={() => showDialog({ kind: 'code', kernel, part: one.part })}
          >
            {one.part} <span className="muted">{formatBytes(one.bytes)}</span>
          </button>
        ))}
        <IconButton icon={Download} label={`Save the ${part}`} disabled={!code} onClick={save} />
        <IconButton icon={X} label="Close" onClick={() => showDialog()} />
      </header>
      {code && <Listing key={part} lines={code.lines} />}
    </Modal>
  );
}

function Listing({ lines }: { lines: Lines }) {
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: lines.count,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_PX,
    overscan: 100,
  });
  useEffect(() => {
    scroller.current?.scrollTo(0, (lines.kernelAt - 3) * LINE_PX);
    scroller.current?.focus();
  }, [lines]);
  return (
    <section className="listing selectable" aria-label="Listing" tabIndex={-1} ref={scroller}>
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const [place, text] = lines.at(index);
          return (
            <pre key={index} data-place={place} aria-current={index === lines.kernelAt} style={{ top: start }}>
              {text}
            </pre>
          );
        })}
      </div>
    </section>
  );
}
