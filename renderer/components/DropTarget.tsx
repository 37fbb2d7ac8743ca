import './DropTarget.css';
import { useEffect, useState } from 'react';
import { bridge } from '../state/shell.ts';

/** Opens the files and folders that are dropped anywhere on the window. */
export function DropTarget() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', listener: (event: DragEvent) => void) =>
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          event.preventDefault();
          listener(event);
        },
        { signal: listening.signal },
      );
    on('dragover', () => setOver(true));
    on('dragleave', (event) => setOver(event.relatedTarget !== null));
    on('drop', (event) => {
      setOver(false);
      bridge.openDropped?.([...(event.dataTransfer?.files ?? [])]);
    });
    return () => listening.abort();
  }, []);
  return (
    isOver && (
      <div className="drop-target">
        {bridge.openDropped ? 'Drop to open this trace' : 'This page shows only the traces that its server was given'}
      </div>
    )
  );
}
