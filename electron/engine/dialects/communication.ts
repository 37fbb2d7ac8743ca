// What moves data between ranks, in the libraries that jobs use. The names are from each library's source.
import { Role } from '../../protocol/roles.ts';
import type { Label, Trace } from '../model/trace.ts';

/** Each demangler has its own spelling. */
export const ANONYMOUS_NAMESPACE = /\(anonymous namespace\)::|<unnamed>::/g;

/** A kernel's function with its namespaces, but no template arguments or parameters. ROCm leaves some names mangled. */
export function functionOf(name: string): string {
  const mangled = /^_Z(N?)L?(?=\d)/.exec(name);
  if (!mangled)
    return /[^\s<(]*(?=[<(]|$)/.exec(name.replace(ANONYMOUS_NAMESPACE, ''))?.[0].replace(/\.kd$/, '') ?? name;
  const parts = [];
  for (let rest = name.slice(mangled[0].length); /^L?\d/.test(rest) && (mangled[1] || !parts.length); ) {
    const [prefix = '', length] = /^L?(\d+)/.exec(rest) ?? [];
    parts.push(rest.slice(prefix.length, prefix.length + Number(length)));
    rest = rest.slice(prefix.length + Number(length));
  }
  return parts.filter((part) => !part.startsWith('_GLOBAL__N')).join('::');
}

/** Each is tried on a kernel's function. A word such as "reduce", "gather" or "dispatch" alone proves nothing. */
const KERNELS_BY_LIBRARY: Record<string, RegExp[]> = {
  'NCCL, RCCL and MSCCL': [/(^|::)([nr]ccl|msccl)(?!_ep)/i, /(^|::)(ddaAll[A-Z]|ubx_kernel_)/],
  'MSCCL++': [/^(allreduce|allgather|broadcast)(\d+|AllPairs)$/],
  'vLLM, SGLang and AITER': [
    /(^|::)(cross_device_reduce|custom_all_reduce|all_reduce_kernel$|minimax_reduce_\w*lamport|inkling_(two_shot|multimem))/,
    /(^|::)allreduce(_rmsnorm)?_prototype_/,
    /^(sglang|aiter)::(\w+::)?(qknorm_)?(all_?reduce|all_?gather|reduce_scatter)/i,
    /(^|::)all_reduce_(one|two)_shot_(push_)?kernel$/,
    /^aiter::(ar|ag|rs)_(ll_)?gfx/,
  ],
  'TensorRT-LLM and FlashInfer': [
    /(^|::)(moe(reduce|finalize)_)?allreduce_fusion_kernel/,
    /(one|two)_?shot(_prenorm)?_?all_?reduce/i,
    /(^|::)(moeAllToAllKernel|helixAllToAllKernel|moeA2A(Dispatch|Combine)Kernel|fusedMoeCommKernel|allToAllMetadataDevice)$/,
    /^flashinfer::(mixed_comm|comm::(pcie_ipc|ulysses))::/,
  ],
  'PyTorch’s symmetric memory': [
    /(^|::)multimem_\w+_kernel/,
    /^c10d::(nvshmem_extension|symmetric_memory|intra_node_comm)::/,
  ],
  'Transformer Engine': [/(^|::)(userbuffers_fp16_sum_|kuserbuffers_(pull|push))/],
  'DeepEP, and its ports in NCCL, UCCL and Primus-Turbo': [
    /^((primus_turbo::)?deep_ep|dpsk::ep|nccl_ep|uccl)::(\w+::)*(\w*(dispatch|combine)|cached_notify|barrier|clean_?low_?latency\w*)$/i,
    /^deep_ep::elastic::((hybrid_)?(dispatch|combine)|barrier|pp_send|pp_recv)_impl$/,
    /^(hybrid_ep::(dispatch|combine|\w+_sync)|nccl_ep_jit_ht_(dispatch|combine))_kernel$/,
  ],
  'pplx and MORI': [
    /^((pplx::)?(dispatch|combine)Kernel|a2a_(dispatch|combine)_(send|recv)_kernel)$/,
    /(^|::)Ep(Dispatch|Combine)(IntraNode|InterNode|Sync|LowLatencyAsync(Send|Recv)Transfer)/,
    /^mori(::collective::(?!\w*Local)|_shmem_)/,
  ],
  'NVSHMEM and rocSHMEM': [
    /(^|::)(alltoall|broadcast|fcollect|rdxn|reducescatter|barrier|sync)_on_stream_kernel/,
    /(^|::)(nvshmemi?_(?!init|team|reduce_kernel)|rocshmem_)/,
  ],
  oneCCL: [
    /(^|::)(oneccl_|ccl::)/,
    /^((allreduce|alltoallv|reduce_read_write)_kernel_|(read_write|reduce|write)_monolithic_kernel_)/,
    /(^|::)(Allreduce|Allgatherv?|Reduce_?[sS]catter)(_small_kernel|(Medium|Large)\w*Kernel)(?!\w*local_copy)/,
  ],
  XLA: [/^(stream_executor|xla)::gpu::(AllReduce|RaggedAllToAll|MultiGpuBarrier)\w*Kernel(Impl)?$/],
  'Triton-distributed': [
    /^(allreduce_\w+_intra_node_kernel|all_gather_push_2d_kernel|reduce_scatter_ring_push|kernel_all2all_|barrier_all_intra_node)/,
  ],
  'Ascend’s LCCL': [/^(Lccl|Lcal)(All|Reduce|Broadcast)/],
};

const KERNELS = Object.values(KERNELS_BY_LIBRARY).flat();

/** Every pattern above needs one of these, which spares most names the cost of all. */
const HINT =
  /ccl|lcal|reduce|gather|broadcast|alltoall|a2a|all2all|shmem|_on_stream|multimem|userbuffers|dispatch|combine|ep::|_gfx|ubx_|inkling|c10d|comm::|mori|monolithic|barrier/i;

/** Inductor names a kernel after the ops that it fused, which can be those beside a collective. */
const GENERATED = /^triton_(poi|per|red|tem|for)_/;

export function isCommunicationKernel(name: string): boolean {
  const own = HINT.test(name) && !GENERATED.test(name) ? functionOf(name) : '';
  return own !== '' && KERNELS.some((pattern) => pattern.test(own));
}

/** A collective runs these on its own rank's data, to check, scale or pack it. */
const LOCAL_KERNEL = /(^|::)(at::native::|checkForNaN|oneRankReduce|triton_(poi|per|red)_|local_device_load)/;

/** The label for a slice that the trace shows to be part of a collective. */
export const asPartOfCollective = (trace: Trace, label: Label): Label =>
  label.role === Role.Kernel && !LOCAL_KERNEL.test(functionOf(label.name)) ? trace.communicationLabel(label) : label;

const BACKEND = /^(nccl|xccl|ucc|gloo|mpi):(?!:)/;
const OPS = [
  /^(record_param_comms$|c10d::(?!check)|_?c10d_functional(_autograd)?::(?!wait))/,
  /^symm_mem::(?!.*(matmul|memset|stream_write|rendezvous))/,
  /^(vllm|_C_custom_ar|sglang|sgl_kernel|aiter|trtllm)::(?!register|init|.*(_mm|gemm|matmul))\w*(all_?reduce|all_?gather|reduce_?scatter|all_to_all|moe_a2a_(dispatch|combine))/,
];

/** Whether the kernels that an op or annotation launches itself are communication. */
export const issuesCommunication = (name: string): boolean => BACKEND.test(name) || OPS.some((op) => op.test(name));

/** Inside such an op, these are still computation on one rank. */
export const isLocalOp = (name: string): boolean => name.startsWith('aten::');

const HOST_COLLECTIVE =
  /^((gloo|mpi):(?!:|send|recv)|P?MPI_(Allreduce|Allgatherv?|Alltoall[vw]?|Barrier|Bcast|Gatherv?|Reduce(_scatter(_block)?)?|Scatterv?|Scan|Exscan)$)/;

/** Whether a host slice lasts for the whole of a collective that runs on the host. */
export const isHostCollective = (name: string): boolean => HOST_COLLECTIVE.test(name);

/** The first that fits decides, so "reducescatter" stands before "reduce". */
const KINDS: [kind: string, pattern: RegExp][] = [
  ['all-reduce', /allreduce|crossdevicereduce/],
  ['reduce-scatter', /reducescatter/],
  ['all-gather', /allgather/],
  // NCCL runs an all-to-all as sends and receives.
  ['send and receive', /alltoall|send|recv|receive/],
  ['broadcast', /broadcast|bcast/],
];

/** What the ranks' parts of one collective have in common, where their names can differ. */
export function collectiveKind(name: string): string {
  const own = functionOf(name);
  const letters = own.toLowerCase().replaceAll('_', '');
  return KINDS.find(([, pattern]) => pattern.test(letters))?.[0] ?? own;
}

const CALLS: [kind: string, pattern: RegExp][] = [
  ...KINDS.slice(0, 3),
  ['all-to-all', /alltoall/],
  ['send', /^send/],
  ['receive', /^(recv|receive)/],
];

/** The kind of a collective by the name that the program called it by, which tells more than its kernel's name. */
export function kindOfCall(call: string): string {
  const letters = call.toLowerCase().replaceAll('_', '');
  return CALLS.find(([, pattern]) => pattern.test(letters))?.[0] ?? call;
}

/** NCCL runs an all-to-all as sends and receives too. PyTorch calls a batch of sends and receives "coalesced". */
export const passesOn = (call: string): boolean => ['send', 'receive', 'coalesced'].includes(kindOfCall(call));

/** As nccl-tests has it: what turns a size over a time into the load on a link, among `ranks`. NaN if that is not known. */
export function busFactor(kind: string, ranks = Number.NaN): number {
  if (kind === 'all-reduce') return (2 * (ranks - 1)) / ranks;
  if (['all-gather', 'reduce-scatter', 'all-to-all', 'gather', 'scatter'].includes(kind)) return (ranks - 1) / ranks;
  return ['broadcast', 'reduce', 'send', 'receive', 'send and receive'].includes(kind) ? 1 : Number.NaN;
}
