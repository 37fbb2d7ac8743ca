// A JSON document as a whole, for formats whose tables refer to each other. Of a damaged one, it has what is whole.
import { PieceField, PieceKind } from '../../../protocol/native-constants.ts';
import type { ProblemLog } from '../../model/problems.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { listOf } from './values.ts';
import { type Piece, type TakeElement, Walk } from './walk.ts';

export type Members = Record<string, unknown>;

/** Fills `document`, and yields the share that is read. The objects in its list `largeList` may be of any size. */
export async function* readDocument(bytes: ByteSource, largeList: string, document: Members, problems: ProblemLog) {
  const report = (kind: 'cut-off' | 'damaged-record', byte: number) => problems.add(kind, { byte });
  const walk = new Walk(bytes, { enteredList: largeList, shape: [], numbers: ['', '', ''] }, undefined, report);
  const objects = [document];
  /** Elements that follow each other are parsed in one go, which is several times as fast. */
  let run: { list: unknown[]; bytes: Buffer; bytesAt: number; from: number; to: number } | undefined;
  const flush = () => {
    try {
      for (const value of run ? JSON.parse(`[${run.bytes.toString('utf8', run.from, run.to)}]`) : [])
        run?.list.push(value);
    } catch {
      report('damaged-record', (run?.bytesAt ?? 0) + (run?.from ?? 0));
    }
    run = undefined;
  };
  const take = (keys: string[], piece: Piece): TakeElement | undefined => {
    flush();
    const { kind } = piece;
    const value = kind === PieceKind.Object ? Object.create(null) : kind === PieceKind.List ? [] : piece.value();
    const [outer = {}, key] = [objects[keys.length - 1], keys.at(-1)];
    if (key === undefined) return undefined;
    if (piece.field(PieceField.KeyBegin) && key !== '__proto__') outer[key] = value;
    else listOf(outer[key]).push(value);
    if (kind === PieceKind.Object) objects[keys.length] = value;
    if (kind !== PieceKind.List) return undefined;
    return (element) => {
      run ??= {
        list: value,
        bytes: element.bytes,
        bytesAt: element.bytesAt,
        from: element.field(PieceField.Begin),
        to: 0,
      };
      run.to = element.field(PieceField.End);
    };
  };
  for await (const _ of walk.visit(take)) {
    flush();
    yield walk.reader.fraction();
  }
  const defect = walk.reader.defect();
  if (defect) problems.add(defect, { byte: walk.position });
}
