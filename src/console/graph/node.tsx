import type { VNode } from 'preact';
import type { ResourceReport } from '../../app/index.js';
import { toneOf, wordsOf } from '../parts/status.js';
import type { Box } from './layout.js';

/** Long names tend to differ at their ends, so one that does not fit is cut in the middle. */
const KEPT_END = 9;

interface Props {
  readonly box: Box;
  readonly resource: ResourceReport;
  readonly href: string;
  readonly isSelected: boolean;
  /** How many resources it holds. */
  readonly size: number;
  readonly isOpen: boolean;
  onToggle(): void;
}

export function GraphNode({ box, resource, href, isSelected, size, isOpen, onToggle }: Props): VNode {
  const { name, path, type, status } = resource;
  const kind = type.replace(/^OS::|^.*\//, '');
  const about = `${path}, ${kind}, ${wordsOf(status)}`;
  return (
    <div
      class={`node ${toneOf(status)}${isOpen && size > 0 ? ' open' : ''}${isSelected ? ' selected' : ''}`}
      style={{ left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` }}
    >
      <a href={href} title={about} aria-label={about} aria-current={isSelected}>
        <strong>
          <span>{name.slice(0, -KEPT_END)}</span>
          {name.slice(-KEPT_END)}
        </strong>{' '}
        <small>{kind}</small>
      </a>
      {size > 0 && (
        <button type="button" aria-expanded={isOpen} aria-label={`The ${size} inside ${path}`} onClick={onToggle}>
          {size.toLocaleString('en')} {isOpen ? '−' : '+'}
        </button>
      )}
    </div>
  );
}
