import type { Database } from './database.ts';

/** Each by tables that only it has. */
const RELATIVES: [tables: RegExp, description: string][] = [
  [
    /^(StringTable|CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)$/,
    'a profile of nvprof or the Visual Profiler; record with "nsys profile", and convert with "nsys export --type sqlite"',
  ],
  [/^(KERN|HIP|HSA|rocTX)$/, "rocprof v1's database; open the .json file that rocprof wrote beside it"],
  [/^compute_workload$/, 'an analysis of ROCm Compute Profiler, which has no timeline; record one with rocprofv3'],
  [/^dd_sample$/, 'a result of Intel VTune or Advisor, which is not read'],
];

/** Why a database of no known schema is not read. */
export function describeRelative({ tableNames }: Database): string {
  const known = RELATIVES.find(([tables]) => tableNames.some((name) => tables.test(name)))?.[1];
  return `it is ${known ?? 'an SQLite database, but not one of Nsight Systems, rocprofv3, rocmProfileData or Ascend’s profiler'}`;
}
