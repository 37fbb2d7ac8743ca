import { type FormEvent, useState } from 'react';
import { showDialog } from '../state/panels.ts';
import { Modal } from './Modal.tsx';

interface Props {
  title: string;
  hint: string;
  action: string;
  initial?: string;
  /** Gives what is wrong with the text, or nothing once it has been acted on. */
  onSubmit(text: string): string | undefined;
}

/** Asks for one line of text. */
export function Prompt({ title, hint, action, initial = '', onSubmit }: Props) {
  const [text, setText] = useState(initial);
  const [error, setError] = useState('');
  const submit = (event: FormEvent) => {
    event.preventDefault();
    const complaint = onSubmit(text.trim());
    if (complaint) setError(complaint);
    else showDialog();
  };
  return (
    <Modal title={title}>
      <form onSubmit={submit}>
        <h2>{title}</h2>
        <label className="field">
          <input
            aria-label={title}
            value={text}
            onFocus={(event) => event.target.select()}
            onChange={(event) => setText(event.target.value)}
          />
        </label>
        {error ? <p role="alert">{error}</p> : <p className="muted">{hint}</p>}
        <footer>
          <button type="button" className="button outlined" onClick={() => showDialog()}>
            Cancel
          </button>
          <button type="submit" className="button primary">
            {action}
          </button>
        </footer>
      </form>
    </Modal>
  );
}
