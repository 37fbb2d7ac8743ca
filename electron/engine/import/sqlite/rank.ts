const RANK_VARIABLES = ['RANK', 'OMPI_COMM_WORLD_RANK', 'PMIX_RANK', 'PMI_RANK'];

/** Slurm's number comes last, since all that one batch script starts inherits the same. */
export function rankOf(variable: (name: string) => unknown, rankInName: number | undefined): number | undefined {
  const numberIn = (name: string) => (/^\d{1,9}$/.test(String(variable(name))) ? Number(variable(name)) : undefined);
  return RANK_VARIABLES.map(numberIn).find((rank) => rank !== undefined) ?? rankInName ?? numberIn('SLURM_PROCID');
}
