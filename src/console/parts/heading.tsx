import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

interface Props {
  readonly title: string;
  readonly badge?: VNode;
  /** The page's actions. */
  readonly children?: ComponentChildren;
}

/** A new title often means that the button which had the focus is gone. The heading then takes the focus. */
function useLostFocus(title: string): RefObject<HTMLHeadingElement | null> {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body || !document.activeElement?.checkVisibility())
      heading.current?.focus({ preventScroll: true });
  }, [title]);
  return heading;
}

export function Subheading({ title }: Pick<Props, 'title'>): VNode {
  return (
    <h2 ref={useLostFocus(title)} tabIndex={-1}>
      {title}
    </h2>
  );
}

export function Heading({ title, badge, children }: Props): VNode {
  const heading = useLostFocus(title);
  useEffect(() => {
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
