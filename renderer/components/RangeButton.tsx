import { showDialog } from '../state/panels.ts';

export function RangeButton({ children }: { children: string }) {
  return (
    <button type="button" className="button outlined" onClick={() => showDialog({ kind: 'load-range' })}>
      {children}
    </button>
  );
}
