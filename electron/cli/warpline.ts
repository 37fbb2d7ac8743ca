#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { describeError } from '../engine/model/trace-error.ts';
import { PRESETS } from '../protocol/prediction.ts';
import { MAP_FLAGS } from '../protocol/rank-map.ts';
import {
  ALL_ACTIVITIES,
  DEFAULT_ACTIVITIES,
  DEFAULT_LIMIT,
  DEFAULT_MAX_KERNELS,
  parseLimit,
} from '../protocol/recording.ts';
import { DEFAULT_SAMPLE_RATE } from '../protocol/samples.ts';
import { ALIGN_METHODS } from '../protocol/sources.ts';
import { refuseDebugger } from '../session/no-debugger.ts';
import { exitNow } from './exit-now.ts';
import { fail } from './failure.ts';
import {
  activities,
  count,
  duration,
  limit,
  moreActivities,
  moreNames,
  moreOffsets,
  morePresets,
  moreScales,
  peaks,
  percent,
  port,
  rank,
  rate,
  recordingPath,
  share,
  status,
  steps,
  time,
} from './option-values.ts';

const WRONG_USAGE = 2;
const TRACES = 'trace files, or folders of them, which open as one timeline';

const STEP_BY = [
  '--step-by <name>',
  'take this annotation as the step; an N in the name stands for any number',
] as const;

const withCache = (command: Command) =>
  command
    .option('--no-cache', 'neither use nor fill the cache of large traces')
    .addOption(
      new Option('--store <folder>', 'use the store that `index` made, in place of the cache').conflicts('cache'),
    );

const withHints = (command: Command) =>
  command
    .option('--capture <path>', 'the trace, or folder of traces, in which its graphs were captured')
    .option(...STEP_BY)
    .option('--peaks <figures>', "the device's peaks in TFLOP/s and GB/s, such as bf16=989,gb/s=3350", peaks);

const withLoading = (command: Command) =>
  withCache(withHints(command))
    .addOption(
      new Option('--align <method>', 'how to line up several traces')
        .choices(Object.keys(ALIGN_METHODS))
        .default('auto'),
    )
    .option('--offset <rank=time>', "add this to one rank's or one file's times, such as 1=-250us", moreOffsets)
    .option('--from <time>', 'leave out what ends before this time from the start of the trace, such as 1.5s', time)
    .option('--to <time>', 'leave out what starts after this time', time)
    .hook('preAction', (_, action) => {
      const { from, to } = action.opts();
      if (from > to) action.error('error: --from is later than --to');
    });

// Each command is imported when it runs, so that none waits for another's modules.
const program = withLoading(new Command('warpline'))
  .description(`${manifest.description}. Without a command, it opens the window.`)
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError('(add --help for usage)')
  .helpCommand(true)
  .enablePositionalOptions()
  .argument('[path...]', `${TRACES}; or a warpline:// link`)
  .action(async (paths, options) => (await import('./open-window.ts')).openWindow(paths, options));

const traceCommand = (name: string) => withLoading(program.command(name)).argument('<path...>', TRACES);

traceCommand('info')
  .description('load a trace and print what it holds')
  .option('--json', 'print JSON')
  .action(async (paths, options) => (await import('./info.ts')).info(paths, options));

traceCommand('export')
  .description('write a trace as strict Chrome Trace Event JSON, its kernels as CSV, or its SQL tables as Parquet')
  .requiredOption(
    '-o, --output <file>',
    'a .json or .json.gz file, a .csv file for the kernels, or a folder for Parquet',
  )
  .addOption(
    new Option('--parquet', 'add each input in turn to a data set that is partitioned by rank').conflicts([
      'from',
      'to',
    ]),
  )
  .action(async (paths, options, command) => {
    if (!options.parquet) {
      if (!/\.(json(\.gz)?|csv)$/i.test(options.output))
        command.error(
          `error: option '-o, --output <file>' argument '${options.output}' is invalid. The name must end in .json, .json.gz or .csv.`,
        );
      return (await import('./export.ts')).exportCommand(paths, options);
    }
    if (options.align !== 'clock' && options.align !== 'auto')
      command.error('error: --parquet reads one input at a time and cannot --align them; give each an --offset');
    return (await import('./export-parquet.ts')).exportParquet(paths, options);
  });

traceCommand('sql')
  .description('run a query on the trace’s tables and on those of the report; -q "show tables" lists them')
  .requiredOption('-q, --query <sql>', 'one SELECT, in DuckDB’s dialect')
  .option('--json', 'print an array of rows')
  .action(async (paths, options) => (await import('./sql.ts')).sql(paths, options));

traceCommand('report')
  .description('say where the devices’ time goes, and why they are idle')
  .addOption(new Option('--step <number>', 'only this step').conflicts(['from', 'to']))
  .option('--top <count>', 'rows of each table (default: 10, and all in JSON)', count)
  .option('--html <file>', 'write one self-contained page, and print no text')
  .option('--json', 'print JSON')
  .action(async (paths, options) => (await import('./report.ts')).report(paths, options));

traceCommand('ranks')
  .description('say which ranks of a job are slow and why, from their summaries alone')
  .addOption(new Option('--map <figure>', 'what the heat map shows').choices(Object.keys(MAP_FLAGS)).default('work'))
  .option('--top <count>', 'rows of each table of the text (default: 10)', count)
  .option('--json', 'print JSON')
  .action(async (paths, options) => (await import('./ranks.ts')).ranks(paths, options));

program
  .command('index')
  .description('build this task’s share of a job’s traces into a store; run it under srun or mpiexec')
  .argument('<path...>', TRACES)
  .requiredOption('--store <folder>', 'a folder that all tasks can write to')
  .option('--part <I/N>', 'build share I of N, from 0 (default: as the launcher says, or all)', share)
  .option(...STEP_BY)
  .option('--json', 'print JSON')
  .action(async (paths, options) => (await import('./index.ts')).index(paths, options));

traceCommand('predict')
  .description('replay the trace with a change, and say what that would gain')
  .option(
    '--scale <what=factor>',
    'multiply the time of a name, or of role:, op:, module:, function: or category: and a name',
    moreScales,
  )
  .option('--remove <what>', 'take it away, with its waits for the device', (what: string, all: string[] = []) => [
    ...all,
    what,
  ])
  .option('--preset <name>', `a ready-made change: ${Object.keys(PRESETS).join(', ')}`, morePresets)
  .option('--rank <number>', 'change only this rank', rank)
  .option('--json', 'print JSON')
  .action(async (paths, options) => (await import('./predict.ts')).predict(paths, options));

traceCommand('serve')
  .description('serve the window to a browser, such as one at the far end of ssh -L')
  .option('--compare <path>', 'another trace file or folder, which the page can compare with')
  .addOption(new Option('--port <number>', 'the port on 127.0.0.1').argParser(port).default(0, 'any free one'))
  .action(async (paths, options) => (await import('./serve.ts')).serve(paths, options));

withCache(withHints(program.command('diff')))
  .description('compare two traces by step, phase, op and input shape')
  .argument('<before>', 'a trace file or folder')
  .argument('<after>', 'another')
  .option('--fail-above <percent>', 'exit with 1 if step time or device time grew by more than this', percent)
  .option('--regression-status <number>', 'exit with this, and not 1, if it grew that much', status)
  .option('--steps <numbers>', 'compare only these steps, such as 3-7 or 2,4,9-', steps)
  .option('--before-steps <numbers>', 'the same for the first trace alone', steps)
  .option('--after-steps <numbers>', 'the same for the second trace alone', steps)
  .option('--top <count>', 'rows of each table of the text (default: 10)', count)
  .option('--json', 'print JSON')
  .action(async (before, after, options, command) => {
    if (options.regressionStatus && options.failAbove === undefined)
      command.error('error: --regression-status needs --fail-above');
    return (await import('./diff.ts')).diff(before, after, options);
  });

program
  .command('record')
  .description('run a program and record its stacks, its OpenCL, SYCL, ROCm and CUDA work, and its annotations')
  .usage('[options] -- <command...>')
  .argument('[command...]', 'the program and its arguments')
  .passThroughOptions()
  .option(
    '-o, --output <file>',
    'a .warp file, whose name can hold {rank} and {host} (default: the program and the time)',
    recordingPath,
  )
  .addOption(
    new Option('--activities <kinds>', `what to record, of ${ALL_ACTIVITIES.join(', ')}`)
      .argParser(activities)
      .default(DEFAULT_ACTIVITIES, 'all but markers'),
  )
  .option('--enable <kinds>', 'record these as well', moreActivities)
  .option('--disable <kinds>', 'leave these out', moreActivities)
  .option('--sample-rate <count>', `samples of each thread a second (default: ${DEFAULT_SAMPLE_RATE})`, rate)
  .option('--pid <id>', 'sample the stacks of a running process and its children, in place of a command', count)
  .option('--paused', 'start paused, until the program or SIGUSR2 resumes')
  .option('--delay <time>', 'record nothing for this long, such as 5s', time)
  .option('--duration <time>', 'record for this long after the delay', duration)
  .addOption(
    new Option('--limit <size>', 'drop and count what does not fit in this')
      .argParser(limit)
      .default(parseLimit(DEFAULT_LIMIT), DEFAULT_LIMIT),
  )
  .option('--counters <names>', 'collect these for each HIP kernel, or OpenCL kernel on a CPU', moreNames)
  .option('--counters-per-pass <count>', 'at most this many in one run (default: as many as fit)', count)
  .option('--kernels <names>', 'only for these kernels; * and ? match as in a shell', moreNames)
  .option('--max-kernels <count>', `only for this many dispatches (default: ${DEFAULT_MAX_KERNELS})`, count)
  .option('--single-pass', "count during the kernel's own run, and never replay it")
  .option('--list-counters', 'show the counters that this machine has')
  .action(async (words, options, command) => {
    if (options.listCounters) return (await import('./doctor.ts')).printCounters();
    if (options.pid && (words.length || options.counters))
      command.error('error: --pid takes no command and no counters');
    if (!words.length && !options.pid) command.error("error: missing required argument 'command'");
    const { counters, countersPerPass, kernels, maxKernels, singlePass } = options;
    if (!counters && (countersPerPass || kernels || maxKernels || singlePass))
      command.error('error: --counters-per-pass, --kernels, --max-kernels and --single-pass need --counters');
    const { activities: kinds, enable = [], disable = [] } = options;
    if (counters && (disable.includes('kernels') || ![...kinds, ...enable].includes('kernels')))
      command.error('error: --counters needs the activity kernels');
    if (
      (options.pid || options.sampleRate) &&
      (disable.includes('samples') || ![...kinds, ...enable].includes('samples'))
    )
      command.error('error: --pid and --sample-rate need the activity samples');
    return (await import('./record.ts')).record(words, options);
  });

program
  .command('cache')
  .description('say what the cache of large traces holds')
  .option('--clear', 'empty it')
  .action(async (options) => (await import('./cache.ts')).cache(options));

program
  .command('doctor')
  .description('say which runtimes can be recorded here, and how to enable the others')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./doctor.ts')).doctor(options));

refuseDebugger();

// A reader that has seen enough, such as `head`, is no failure. A recorded program shares the stream, which a first
// use of `process.stdout` would make non-blocking.
if (process.argv[2] !== 'record') {
  process.stdout.on(
    'error',
    (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || fail(`standard output: ${describeError(error)}`),
  );
}

// Left to guess, Commander takes the packaged app's Node for an Electron, whose arguments have no script.
program
  .parseAsync(process.argv, { from: 'node' })
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode && WRONG_USAGE;
      return;
    }
    fail(describeError(error));
  })
  .then(async () => {
    const [, , command = ''] = process.argv;
    if (!['info', 'export', 'sql', 'report', 'ranks', 'index', 'predict', 'diff', 'record'].includes(command)) return;
    // An addon that does not load has been told of already.
    await exitNow(command === 'record' ? [] : [process.stdout, process.stderr]).catch(() => {});
  });
