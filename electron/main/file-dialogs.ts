import { dirname, join } from 'node:path';
import { type BrowserWindow, dialog, type FileFilter } from 'electron';
import { outputName } from '../session/output-name.ts';

const TRACES = [
  {
    name: 'Traces',
    extensions: [
      'json',
      'gz',
      'warp',
      'sqlite',
      'db',
      'rpd',
      'csv',
      'pftrace',
      'proto',
      'perfetto-trace',
      'pb',
      'nsys-rep',
      'cpuprofile',
      'pickle',
      'txt',
      'zip',
      'tar',
      'tgz',
      'zst',
    ],
  },
  { name: 'All files', extensions: ['*'] },
];

const OUTPUTS = {
  json: [
    { name: 'Chrome JSON', extensions: ['json'] },
    { name: 'Gzipped Chrome JSON', extensions: ['json.gz'] },
  ],
  html: [{ name: 'Web page', extensions: ['html'] }],
  png: [{ name: 'PNG image', extensions: ['png'] }],
  csv: [{ name: 'CSV', extensions: ['csv'] }],
  txt: [{ name: 'Text', extensions: ['txt'] }],
  bin: [{ name: 'Binary', extensions: ['bin'] }],
} satisfies Record<string, FileFilter[]>;

export type OutputType = keyof typeof OUTPUTS;

/** On Linux and Windows, one dialog cannot offer both. */
export async function askToOpen(window: BrowserWindow, what: 'files' | 'folder', nearPath?: string): Promise<string[]> {
  const options: Electron.OpenDialogOptions =
    what === 'files'
      ? { title: 'Open traces', filters: TRACES, properties: ['openFile', 'multiSelections'] }
      : { title: 'Open a folder of traces', properties: ['openDirectory'] };
  return (await dialog.showOpenDialog(window, { ...options, defaultPath: nearPath && dirname(nearPath) })).filePaths;
}

export function saveOptions(
  folder: string,
  traceName: string,
  part: string,
  type: OutputType,
): Electron.SaveDialogOptions {
  return {
    defaultPath: join(folder, outputName(traceName, part, type)),
    filters: OUTPUTS[type],
    properties: ['showOverwriteConfirmation', 'createDirectory'],
  };
}
