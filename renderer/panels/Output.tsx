import './Recording.css';
import { useShell } from '../state/shell.ts';

/** What the recorded program has written to its standard output and error. */
export function Output() {
  const output = useShell((state) => state.recording?.output);
  if (!output) return <p className="placeholder">The program has written nothing.</p>;
  return (
    <div className="output">
      <pre className="selectable" role="log">
        {output}
      </pre>
    </div>
  );
}
