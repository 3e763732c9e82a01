import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';

interface Props {
  readonly title: string;
  readonly badge?: VNode;
  /** The page's actions. */
  readonly children?: ComponentChildren;
}

export function Heading({ title, badge, children }: Props): VNode {
  useEffect(() => {
    document.title = `${title} · Convect`;
  }, [title]);
  return (
    <div class="heading">
      <h1>{title}</h1>
      {badge}
      <div class="row">{children}</div>
    </div>
  );
}
