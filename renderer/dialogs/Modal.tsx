import './Dialogs.css';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { describeKey } from '../state/keyboard.ts';
import { showDialog } from '../state/panels.ts';

/** Escape or a click outside closes it, and the focus goes back to where it was. */
export function Modal({ title, className = '', children }: { title: string; className?: string; children: ReactNode }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector('input')?.focus();
    return () => dialog?.close();
  }, []);
  // The close event would come too late: a quick key may have opened the next dialog by then.
  return (
    <dialog className={`dialog ${className}`} aria-label={title} closedby="any" ref={ref} onCancel={() => showDialog()}>
      {children}
    </dialog>
  );
}

export function Keys({ keys = [] }: { keys?: string[] }) {
  return (
    <span className="keys">
      {keys.map((key) => (
        <kbd key={key}>{describeKey(key)}</kbd>
      ))}
    </span>
  );
}
