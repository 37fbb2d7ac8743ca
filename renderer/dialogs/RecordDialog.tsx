import { type FormEvent, useEffect, useState } from 'react';
import { ACTIVITIES, ALL_ACTIVITIES } from '../../electron/protocol/recording.ts';
import { DEFAULT_SAMPLE_RATE } from '../../electron/protocol/samples.ts';
import type { RecordForm } from '../../electron/protocol/stored.ts';
import { showDialog } from '../state/panels.ts';
import { shell } from '../state/shell.ts';
import { useTrace } from '../state/trace.ts';
import { warmUp } from '../timeline/surface/warm-up.ts';
import { Modal } from './Modal.tsx';

type TextField =
  'program' | 'arguments' | 'folder' | 'delay' | 'duration' | 'limit' | 'counters' | 'kernels' | 'sampleRate';

export function RecordDialog({ initial }: { initial: RecordForm }) {
  const [form, setForm] = useState(initial);
  const [error, setError] = useState<string>();
  const [isStarting, setStarting] = useState(false);
  // If WebGL does not start, the timeline says so.
  useEffect(() => void (useTrace.getState().session || warmUp()), []);
  const change = (fields: Partial<RecordForm>) => {
    setForm((last) => ({ ...last, ...fields }));
    setError(undefined);
  };

  const submit = async (event: FormEvent) => {
    event.preventDefault();
    setStarting(true);
    const complaint = await shell.startRecording(form);
    setStarting(false);
    setError(complaint);
    if (!complaint) showDialog();
  };
  const text = (name: TextField, label: string, placeholder: string) => (
    <span className="field">
      <input
        id={`record-${name}`}
        aria-label={label}
        placeholder={placeholder}
        value={form[name] ?? ''}
        onChange={(event) => change({ [name]: event.target.value })}
      />
    </span>
  );
  const path = (name: 'program' | 'folder', label: string, placeholder: string) => (
    <>
      <label htmlFor={`record-${name}`}>{label}</label>
      <div>
        {text(name, label, placeholder)}
        <button
          type="button"
          className="button outlined"
          aria-label={`Choose the ${name}`}
          onClick={async () => change({ [name]: (await shell.chooseForRecording(name)) ?? form[name] })}
        >
          Choose…
        </button>
      </div>
    </>
  );

  return (
    <Modal title="Record a program" className="record">
      <form onSubmit={submit}>
        <h2>Record a program</h2>
        <div className="fields">
          {path('program', 'Program', 'A path, or a name on the PATH')}
          <label htmlFor="record-arguments">Arguments</label>
          {text('arguments', 'Arguments', 'Quotes keep words together')}
          {path('folder', 'Folder', 'Where Warpline was started')}
          <label htmlFor="record-environment">Environment</label>
          <textarea
            id="record-environment"
            rows={2}
            placeholder="NAME=value, one to a line"
            value={form.environment}
            onChange={(event) => change({ environment: event.target.value })}
          />
          <span>Activities</span>
          <fieldset aria-label="Activities">
            {ALL_ACTIVITIES.map((activity) => (
              <label key={activity}>
                <input
                  type="checkbox"
                  checked={form.activities.includes(activity)}
                  onChange={({ target: { checked } }) =>
                    change({
                      activities: ALL_ACTIVITIES.filter((one) =>
                        one === activity ? checked : form.activities.includes(one),
                      ),
                    })
                  }
                />
                {ACTIVITIES[activity].label}
              </label>
            ))}
          </fieldset>
          <label htmlFor="record-delay">Delay</label>
          <div>
            {text('delay', 'Delay', 'None, or 2s')}
            <label htmlFor="record-duration">Duration</label>
            {text('duration', 'Duration', 'To the end')}
            <label htmlFor="record-limit">Size limit</label>
            {text('limit', 'Size limit', '')}
          </div>
          <label htmlFor="record-sampleRate">Samples</label>
          <div>{text('sampleRate', 'Samples a second', `${DEFAULT_SAMPLE_RATE} a second`)}</div>
          <label htmlFor="record-counters">Counters</label>
          <div title="For HIP kernels, and OpenCL kernels on a CPU. An OpenCL kernel is run again to count, unless there is a single pass.">
            {text('counters', 'Counters', 'None, or task-clock, cycles')}
            <label htmlFor="record-kernels">for</label>
            {text('kernels', 'Kernels to profile', 'All OpenCL kernels')}
            <label>
              <input
                type="checkbox"
                checked={form.isSinglePass ?? false}
                onChange={(event) => change({ isSinglePass: event.target.checked })}
              />
              Single pass
            </label>
          </div>
        </div>
        {error && (
          <p role="alert" className="selectable">
            {error}
          </p>
        )}
        <footer>
          <label>
            <input
              type="checkbox"
              checked={form.startsPaused}
              onChange={(event) => change({ startsPaused: event.target.checked })}
            />
            Start paused
          </label>
          <span className="spacer" />
          <button type="button" className="button outlined" onClick={() => showDialog()}>
            Cancel
          </button>
          <button type="submit" className="button primary" disabled={isStarting}>
            Record
          </button>
        </footer>
      </form>
    </Modal>
  );
}
