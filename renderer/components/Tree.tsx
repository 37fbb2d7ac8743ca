import './Tree.css';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatCount } from '../../electron/protocol/units.ts';

export interface TreeNode {
  /** Unique among its siblings. */
  key: string;
  name: string;
  title?: string;
  cells: ReactNode;
  startsOpen?: boolean;
  children(): TreeNode[];
  choose(): void;
}

const INDENT_PX = 12;
const MAX_INDENT = 30;
const PAGE = 100;

/** A table whose rows open into more rows. A name chooses its row. */
export function Tree({ label, headings, roots }: { label: string; headings: ReactNode; roots: TreeNode[] }) {
  return (
    <table className="tree" aria-label={label}>
      <thead>
        <tr>{headings}</tr>
      </thead>
      <tbody>
        <Branches nodes={roots} depth={0} />
      </tbody>
    </table>
  );
}

function Branches({ nodes, depth }: { nodes: TreeNode[]; depth: number }) {
  const [shown, setShown] = useState(PAGE);
  const indent = { paddingLeft: 4 + Math.min(depth, MAX_INDENT) * INDENT_PX };
  return (
    <>
      {nodes.slice(0, shown).map((node) => (
        <Branch key={node.key} node={node} depth={depth} indent={indent} />
      ))}
      {nodes.length > shown && (
        <tr>
          <td style={indent}>
            <button type="button" className="link" onClick={() => setShown(shown + 5 * PAGE)}>
              {formatCount(nodes.length - shown)} more…
            </button>
          </td>
        </tr>
      )}
    </>
  );
}

function Branch({ node, depth, indent }: { node: TreeNode; depth: number; indent: { paddingLeft: number } }) {
  const [isOpen = node.startsOpen ?? false, setOpen] = useState<boolean>();
  const children = node.children();
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <tr>
        <td style={indent}>
          <div>
            <button
              type="button"
              aria-label={`${isOpen ? 'Collapse' : 'Expand'} ${node.name}`}
              style={{ visibility: children.length ? undefined : 'hidden' }}
              onClick={() => setOpen(!isOpen)}
            >
              <Chevron size={14} />
            </button>
            <button type="button" className="ellipsis" title={node.title ?? node.name} onClick={node.choose}>
              {node.name}
            </button>
          </div>
        </td>
        {node.cells}
      </tr>
      {isOpen && <Branches nodes={children} depth={depth + 1} />}
    </>
  );
}
