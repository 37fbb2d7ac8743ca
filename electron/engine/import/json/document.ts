// A JSON document as a whole, for formats whose tables refer to each other. Of a damaged one, it has what is whole.
import { PieceField, PieceKind } from '../../../protocol/native-constants.ts';
import type { ProblemLog } from '../../model/problems.ts';
import type { SplitKeys } from '../addon.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { listOf } from './values.ts';
import { type Piece, type TakeElement, Walk } from './walk.ts';

export type Members = Record<string, unknown>;

/** Parsing a run of elements in one go is several times as fast as parsing each. */
const SPLIT_KEYS: Omit<SplitKeys, 'enteredList'> = { shape: [], numbers: ['', '', ''], joinsElements: true };

/** Fills `document`, and yields the share that is read. The objects in its list `largeList` may be of any size. */
export async function* readDocument(bytes: ByteSource, largeList: string, document: Members, problems: ProblemLog) {
  /** A list ends at its first damaged element, since the later elements would take the wrong indexes. */
  let openList: unknown[] | undefined;
  const report = (kind: 'cut-off' | 'damaged-record', byte: number) => {
    problems.add(kind, { byte });
    openList = undefined;
  };
  const walk = new Walk(bytes, { ...SPLIT_KEYS, enteredList: largeList }, undefined, report);
  const objects = [document];
  const takeElements: TakeElement = (piece) => {
    try {
      for (const value of JSON.parse(`[${piece.text(PieceField.Begin, PieceField.End)}]`)) openList?.push(value);
    } catch {
      report('damaged-record', piece.position);
    }
  };
  const take = (keys: string[], piece: Piece): TakeElement | undefined => {
    const { kind } = piece;
    const value = kind === PieceKind.Object ? Object.create(null) : kind === PieceKind.List ? [] : piece.value();
    const [outer = {}, key] = [objects[keys.length - 1], keys.at(-1)];
    if (key === undefined) return undefined;
    if (piece.field(PieceField.KeyBegin) && key !== '__proto__') outer[key] = value;
    else listOf(outer[key]).push(value);
    if (kind === PieceKind.Object) objects[keys.length] = value;
    openList = kind === PieceKind.List ? value : undefined;
    return openList && takeElements;
  };
  for await (const _ of walk.visit(take)) yield walk.reader.fraction();
  const defect = walk.reader.defect();
  if (defect) problems.add(defect, { byte: walk.position });
}
