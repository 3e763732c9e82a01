import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

const KEY = 'convect.theme';

/** The system's theme holds until one is chosen here. */
export function ThemeSwitch(): VNode {
  const [chosen, setChosen] = useState(localStorage.getItem(KEY));
  const theme = chosen ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  const other = theme === 'dark' ? 'light' : 'dark';
  useLayoutEffect(() => {
    if (chosen) document.documentElement.dataset.theme = chosen;
  }, [chosen]);

  function change(): void {
    localStorage.setItem(KEY, other);
    setChosen(other);
  }
  const label = `Use the ${other} theme`;
  return (
    <button type="button" class="quiet" onClick={change} aria-label={label} title={label}>
      <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}
