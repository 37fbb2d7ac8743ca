import type { Tensor } from './inputs.ts';
import { type OpInputs, product } from './inputs.ts';
import type { OpModel, Work } from './op-model.ts';

interface Attention {
  /** The order of batch, heads and tokens. The last dimension is a head's size. */
  layout: 'BHN' | 'BNH';
  /** The place of the query among the inputs. The key and the value follow it. */
  query: number;
  /** The place of the flag for a causal mask. */
  causal: number;
  /** With fewer queries than keys: whether the last query sees every key, as in FlashAttention. */
  endsAligned?: boolean;
  /** The place of the number of earlier keys that a query sees. It is negative or missing without a window. */
  window?: number;
  /** For sequences that are packed end to end: the places of their offsets, of the longest query, and of the longest key. */
  packed?: [offsets: number, longestQuery: number, longestKey: number];
}

/** Recomputing the scores and four more products, against the two products of the forward pass. */
const BACKWARD_FLOPS = 2.5;

/** Q, K, V and the output are read, and so is or becomes the gradient of each. */
const BACKWARD_BYTES = 2;

interface Sizes {
  batch: number;
  heads: number;
  tokens: number;
}

function sizesOf({ dims }: Tensor, layout: Attention['layout']): Sizes {
  const [first = 1, second = 1] = [dims.at(-3), dims.at(-2)];
  const [heads, tokens] = layout === 'BHN' ? [first, second] : [second, first];
  return { batch: product(dims.slice(0, -3)), heads, tokens };
}

/** The lengths of packed sequences are not recorded. They are known only if each is as long as the longest. */
function unpacked(inputs: OpInputs, [offsets, ...longest]: number[], queries: Sizes, keys: Sizes): [Sizes, Sizes] | [] {
  const batch = (inputs.tensor(offsets ?? -1)?.stored ?? 0) - 1;
  const [queryTokens = 0, keyTokens = 0] = longest.map((at) => inputs.number(at));
  const areEven =
    queries.tokens === batch * queryTokens && (keyTokens === queryTokens || keys.tokens === batch * keyTokens);
  return areEven && batch > 0
    ? [
        { ...queries, batch, tokens: queryTokens },
        { ...keys, batch, tokens: keyTokens },
      ]
    : [];
}

/** How many pairs of a query and a key are scored. The diagonal of a causal mask counts half. */
function pairsOf(inputs: OpInputs, { causal, endsAligned, window = -1 }: Attention, queries: number, keys: number) {
  // One op has the number of a mask in place of a flag.
  const isCausal =
    inputs.flag(causal) ?? (inputs.number(causal) === undefined ? undefined : inputs.number(causal) !== 0);
  const reach = inputs.number(window) ?? -1;
  if (reach >= 0 && reach < keys - 1)
    return isCausal && queries === keys ? queries * (reach + 1) - (reach + 1) ** 2 / 2 : undefined;
  if (!isCausal) return isCausal === undefined ? undefined : queries * keys;
  const square = Math.min(queries, keys);
  const isCut = endsAligned || inputs.number(causal) === 2 ? queries > keys : queries < keys;
  return isCut ? square ** 2 / 2 : queries * keys - square ** 2 / 2;
}

function attend(inputs: OpInputs, attention: Attention): Work | undefined {
  const { layout, query, packed } = attention;
  const [q, k, v] = [0, 1, 2].map((at) => inputs.tensor(query + at));
  if (!q || !k || !v || q.dims.length < 2) return undefined;
  const whole = [sizesOf(q, layout), sizesOf(k, layout)] as const;
  const [queries, keys] = packed && q.dims.length === 3 ? unpacked(inputs, packed, ...whole) : whole;
  const pairs = queries && keys && pairsOf(inputs, attention, queries.tokens, keys.tokens);
  if (!queries || !keys || pairs === undefined) return undefined;
  const [keySize = 0, valueSize = 0] = [q.dims.at(-1), v.dims.at(-1)];
  const bytesOf = ({ batch, heads, tokens }: Sizes, { elementBytes }: Tensor) =>
    batch * heads * tokens * (keySize + valueSize) * elementBytes;
  return {
    flops: 2 * queries.batch * queries.heads * pairs * (keySize + valueSize),
    bytes: bytesOf(queries, q) + bytesOf(keys, k),
    type: q.type,
  };
}

const forward = (ops: string, attention: Attention): OpModel => ({
  ops,
  kind: 'attention',
  work: (inputs) => attend(inputs, attention),
});

const backward = (ops: string, attention: Omit<Attention, 'query'>): OpModel => ({
  ops,
  kind: 'attention',
  isBackward: true,
  work(inputs) {
    const work = attend(inputs, { ...attention, query: 1 });
    return work && { ...work, flops: BACKWARD_FLOPS * (work.flops ?? 0), bytes: BACKWARD_BYTES * work.bytes };
  },
});

const SDPA = { layout: 'BHN', query: 0 } as const;
const FLASH = { layout: 'BNH', query: 0, endsAligned: true } as const;

export const ATTENTION: OpModel[] = [
  forward('scaled_dot_product_attention _scaled_dot_product_attention_math', { ...SDPA, causal: 5 }),
  forward('_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu', { ...SDPA, causal: 4 }),
  forward('_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention', { ...SDPA, causal: 6 }),
  forward('_scaled_dot_product_fused_attention_overrideable', { ...SDPA, causal: 5 }),
  forward('_flash_attention_forward', { ...FLASH, causal: 8, window: 11, packed: [3, 5, 6] }),
  forward('_efficient_attention_forward', { layout: 'BNH', query: 0, causal: 9 }),
  forward('flash_attn::_flash_attn_forward aiter::_flash_attn_forward aiter::mha_fwd aiter::fmha_v3_fwd', {
    ...FLASH,
    causal: 5,
    window: 6,
  }),
  forward('flash_attn::_flash_attn_varlen_forward', { ...FLASH, causal: 9, window: 10, packed: [3, 5, 6] }),
  forward('aiter::mha_batch_prefill', { ...FLASH, causal: 12, window: 13, packed: [3, 6, 7] }),
  backward('_scaled_dot_product_flash_attention_backward _scaled_dot_product_efficient_attention_backward', {
    ...SDPA,
    causal: 11,
  }),
  backward('_scaled_dot_product_flash_attention_for_cpu_backward', { ...SDPA, causal: 7 }),
  backward('_scaled_dot_product_cudnn_attention_backward', { ...SDPA, causal: 14 }),
  backward('_scaled_dot_product_fused_attention_overrideable_backward', { ...SDPA, causal: 13 }),
  backward('_flash_attention_backward', { ...FLASH, causal: 11, window: 15, packed: [6, 8, 9] }),
  backward('flash_attn::_flash_attn_backward', { ...FLASH, causal: 11, window: 12 }),
  backward('flash_attn::_flash_attn_varlen_backward', { ...FLASH, causal: 15, window: 16, packed: [9, 11, 12] }),
  // These read a paged cache, and the lengths of their sequences are not recorded.
  {
    ops: /^(vllm::unified_attention|(_C|_rocm_C|aiter)::paged_attention|sglang_profiler::attention_paged)/,
    kind: 'attention',
  },
];
