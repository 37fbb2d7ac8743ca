const DIRECTION = /(host|device)_?to_?(host|device)/i;

/** PyTorch's name for what ROCm calls MEMORY_COPY_HOST_TO_DEVICE or CopyHostToDevice. */
export function copyName(kind: string): string {
  const [, from, to] = DIRECTION.exec(kind.toUpperCase()) ?? [];
  return from && to ? `Memcpy ${from[0]}to${to[0]}` : 'Memcpy';
}
