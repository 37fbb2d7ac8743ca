import type { ProblemLog } from '../../model/problems.ts';

export const Level = { acl: 20000, model: 15000, node: 10000, hccl: 5500, runtime: 5000 } as const;

const typeKey = (level: number, type: number) => level * 2 ** 32 + type;

/** The two dictionaries. What they lack is shown as its number. */
export class Names {
  private readonly hashes = new Map<bigint, string>();
  private readonly types = new Map([
    [typeKey(Level.runtime, 27), 'DYNAMIC_ENABLE'],
    [typeKey(Level.runtime, 28), 'DYNAMIC_DISABLE'],
  ]);

  constructor(hashText: string, typeText: string, problems: ProblemLog) {
    function* entries(title: string, text: string, pattern: RegExp) {
      for (const [index, line] of text.split(/\r?\n/).entries()) {
        const match = pattern.exec(line);
        if (match) yield match.slice(1);
        else if (line.trim()) problems.add('damaged-record', { byte: index, excerpt: `${title}, line ${index + 1}` });
      }
    }
    for (const [hash = '', name = ''] of entries('hash_dic', hashText, /^(\d{1,20}):(.*)$/s))
      this.hashes.set(BigInt(hash), name);
    for (const [level, type, name = ''] of entries('type_info_dic', typeText, /^(\d+)_(\d+):(.*)$/s))
      this.types.set(typeKey(Number(level), Number(type)), name);
  }

  hash(hash: bigint): string {
    return this.hashes.get(hash) ?? String(hash);
  }

  type(level: number, type: number): string {
    return this.types.get(typeKey(level, type)) ?? String(type);
  }
}
