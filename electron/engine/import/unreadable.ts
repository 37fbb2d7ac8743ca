import { existsSync } from 'node:fs';
import { NotATrace, TraceError } from '../model/trace-error.ts';
import type { Format } from './format.ts';

/** Enough for a tar archive's mark. */
const SIGNATURE_BYTES = 272;

const hex = (text: string) => Buffer.from(text, 'latin1').toString('hex');
const anyOf = (...texts: string[]) => `(${texts.map(hex).join('|')})`;
const VARINT = '([89a-f].){0,9}[0-7].';

const unpack = (what: string, command: string) => `${what}; unpack it with "${command}" and open what is in it`;

const SPLIT_ZIP = 'a part of a split zip archive; join the parts with "zip -s 0 FILE.zip --out whole.zip"';

/** Only the first part has a mark. The others start in the middle of a member. */
const isLaterPart = (path: string) => /\.z(ip|\d\d+)$/.test(path) && existsSync(path.replace(/\w+$/, 'z01'));

/** How each starts, as a pattern over hexadecimal digits, and what it is. */
const KINDS: [start: string, description: string][] = [
  [
    hex('NVR\0'),
    'an Nsight Compute report (.ncu-rep), which has metrics of kernels and no timeline; open it in ncu-ui',
  ],
  [
    // Perhaps the time, and then a type of sample or of period: two indexes into the strings.
    `(48${VARINT})?(0a|5a)0408[0-7].10[0-7].`,
    'a pprof profile, which has totals by stack and no timeline; open it with "go tool pprof"',
  ],
  [
    anyOf('tr\xfdP', 'tlZ\x04', 'tZst'),
    'a Tracy capture (.tracy); open it in Tracy, or list its zones with "tracy-csvexport -u FILE"',
  ],
  [hex('# tracer: '), 'a text of ftrace or systrace; record with Perfetto, or open it at ui.perfetto.dev'],
  [
    `.{24}09.{16}1a.{2}${hex('brain.Event:')}`,
    'an event file of TensorBoard, which has no timeline; open the .xplane.pb under plugins/profile',
  ],
  [
    hex('{"head":{"functionName"'),
    'a CPU profile in the form that V8 had until 2016; load it in DevTools, and save it again',
  ],
  [
    `${hex('[[')}(3\\d){16}2c`,
    'a list of times and sizes, as from PyTorch’s export_memory_timeline; open the trace that export_chrome_trace writes',
  ],
  [hex('PAR1\x15'), 'a Parquet file, such as a table of an export; query it with DuckDB'],
  [
    hex('PERFILE2'),
    'a recording of Linux perf (perf.data); convert it with "perf script --header -F +pid --ns -i FILE > perf.txt", and open the result',
  ],
  [
    `${hex('PK\x03\x04')}.{52}${anyOf('[Content_Types].xml', '_rels/', 'xl/', 'docProps/', 'mimetype')}`,
    'a workbook or another office document; save its table as CSV and open that',
  ],
  [hex('PK\x07\x08PK'), SPLIT_ZIP],
  [anyOf('PK\x03\x04', 'PK\x05\x06'), unpack('a zip archive inside an archive', 'unzip FILE')],
  [`.{514}${anyOf('ustar\0', 'ustar  \0')}`, unpack('a tar archive inside an archive', 'tar -xf FILE')],
  ['377abcaf271c', unpack('a 7z archive', '7z x FILE')],
  [hex('\xfd7zXZ\0'), unpack('compressed with xz', 'xz -dk FILE')],
  [`${hex('BZh')}3[1-9]${hex('1AY&SY')}`, unpack('compressed with bzip2', 'bzip2 -dk FILE')],
  ['04224d18', unpack('compressed with LZ4', 'lz4 -d FILE')],
];

/** Binary files that people try to open. It reads none of them, and only says what they are. */
export const unreadable: Format = {
  name: 'Unreadable',
  recognises({ head, path }) {
    const digits = head.toString('hex', 0, SIGNATURE_BYTES);
    const [, description] = KINDS.find(([start]) => new RegExp(`^${start}`).test(digits)) ?? [];
    if (description) throw new NotATrace(`it is ${description}`);
    if (isLaterPart(path)) throw new NotATrace(`it is ${SPLIT_ZIP}`);
    // It may well be a trace that a spreadsheet saved, so in a folder it is no harmless stranger.
    if (/^(fffe|feff)/.test(digits)) throw new TraceError('it is text in UTF-16; save it as UTF-8 and open that');
    return false;
  },
  reopen: async () => {},
  read() {
    throw new Error('no file is ever of this format');
  },
};
