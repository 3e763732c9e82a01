import type { VNode } from 'preact';
import { Review } from '../change/review.js';
import type { StackView } from './view.js';

const REPAIR = { repair: true } as const;

export function DriftTab({ stack, mayStart }: StackView): VNode {
  if (!mayStart) return <p class="card empty">Drift can be read once the operation has ended.</p>;
  return (
    <>
      <p class="muted">What it would take to make the cloud match the template again.</p>
      <Review
        key={stack.operation}
        name={stack.id}
        target={REPAIR}
        verb="Repair"
        unchanged="No drift: the cloud matches the template."
      />
    </>
  );
}
