// What srun, mpiexec and torchrun tell each process about its place in a job.

/** Gives an environment variable's value, from this process or from what a profiler saved. */
type Variables = (name: string) => unknown;

/** The variables for a rank and for the number of ranks. A launcher that runs inside another comes before that one. */
const LAUNCHERS = [
  ['RANK', 'WORLD_SIZE'],
  ['OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE'],
  ['PMIX_RANK', 'SLURM_NTASKS'],
  ['PMI_RANK', 'PMI_SIZE'],
] as const;

const SLURM = ['SLURM_PROCID', 'SLURM_NTASKS'] as const;

export interface JobPlace {
  rank: number;
  worldSize?: number;
}

function placeBy(variable: Variables, names: readonly string[]): JobPlace | undefined {
  const [rank, worldSize] = names.map((name) =>
    /^\d{1,9}$/.test(String(variable(name))) ? Number(variable(name)) : undefined,
  );
  return rank === undefined ? undefined : { rank, worldSize };
}

const innerPlace = (variable: Variables) => LAUNCHERS.map((names) => placeBy(variable, names)).find(Boolean);

/** Slurm's number comes last, since all that one batch script starts inherits the same. */
export const rankOf = (variable: Variables, rankInName: number | undefined): number | undefined =>
  innerPlace(variable)?.rank ?? rankInName ?? placeBy(variable, SLURM)?.rank;

/** Nothing outside a launcher. A batch script has Slurm's variables too, but is no task of a job step. */
export function placeInJob(variable: Variables = (name) => process.env[name]): JobPlace | undefined {
  const isBatchScript = variable('SLURM_JOB_ID') !== undefined && variable('SLURM_STEP_ID') === undefined;
  return innerPlace(variable) ?? (isBatchScript ? undefined : placeBy(variable, SLURM));
}
