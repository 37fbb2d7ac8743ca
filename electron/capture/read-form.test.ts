import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { DEFAULT_ACTIVITIES } from '../protocol/recording.ts';
import { EMPTY_RECORD_FORM } from '../protocol/stored.ts';
import { readForm } from './read-form.ts';

const read = (fields) => readForm({ ...EMPTY_RECORD_FORM, program: 'train', ...fields });

test('the dialog’s text becomes options, and nothing in it is expanded as by a shell', () => {
  expect(
    read({
      program: ' ~/my tools/train ',
      arguments: `-n 3 "a b" 'c"d' e\\ f $HOME; *.cl #x ""`,
      environment: 'A=1=2\r\n\n  B=\nC=$(id) ',
      delay: '1.5s',
      limit: '1.5 MiB',
    }),
  ).toEqual({
    program: `${homedir()}/my tools/train`,
    args: ['-n', '3', 'a b', 'c"d', 'e f', '$HOME;', '*.cl', '#x', ''],
    environment: { A: '1=2', B: '', C: '$(id) ' },
    activities: DEFAULT_ACTIVITIES,
    delayNs: 1.5e9,
    limitBytes: 1_572_864,
    startsPaused: false,
  });
});

test.each([
  [{ program: ' ' }, 'Choose a program'],
  [{ arguments: '"open' }, 'within a quotation'],
  [{ environment: 'JUST_A_NAME' }, '“JUST_A_NAME” is not NAME=value'],
  [{ delay: '5' }, 'The delay must be a number and a unit'],
  [{ duration: '-1s' }, 'The duration must be'],
  [{ limit: '10' }, 'from 64kB to 1TB'],
  [{ limit: 'lots' }, 'from 64kB to 1TB'],
])('%j is refused', (fields, message) => expect(() => read(fields)).toThrow(message));
