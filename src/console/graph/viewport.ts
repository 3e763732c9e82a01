import { useLayoutEffect, useState } from 'preact/hooks';
import type { Point, Size } from './layout.js';

/** The part of a scrolling element's content that is in view. */
export function useViewport(element: HTMLElement | null): Point & Size {
  const [view, setView] = useState({ x: 0, y: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    if (!element) return;
    const measure = (): void =>
      setView({
        x: element.scrollLeft,
        y: element.scrollTop,
        width: element.offsetWidth,
        height: element.offsetHeight,
      });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure);
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', measure);
    };
  }, [element]);
  return view;
}
