import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

interface Props {
  readonly title: string;
  readonly badge?: VNode;
  /** The page's actions. */
  readonly children?: ComponentChildren;
}

export function Heading({ title, badge, children }: Props): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    // A new title often means that the button which had the focus is gone.
    if (document.activeElement === document.body || !document.activeElement?.checkVisibility())
      heading.current?.focus({ preventScroll: true });
    document.title = `${title} · Convect`;
  }, [title]);
  return (
    <div class="heading">
      <h1 ref={heading} tabIndex={-1}>
        {title}
      </h1>
      {badge}
      <div class="row">{children}</div>
    </div>
  );
}
