import type { VNode } from 'preact';
import { Confirm } from '../parts/confirm.js';
import { call } from '../service.js';
import type { StackView } from './view.js';

/** Protects the resource at `path`, or else the stack, or lifts that. */
export function Protection({ stack, refresh, path }: StackView & { path?: string }): VNode {
  const isProtected = path === undefined ? stack.protected.stack : stack.protected.resources.includes(path);
  const label = isProtected ? 'Unprotect' : 'Protect';
  const resources = path === undefined ? [] : [path];
  return (
    <Confirm
      key={label}
      label={label}
      question={`${label} ${path ?? stack.name}?`}
      isDangerous={isProtected}
      act={() => call('protect', { stack: stack.id, resources, isProtected: !isProtected }).then(refresh)}
    >
      <p>
        {path === undefined
          ? 'A protected stack cannot be deleted or abandoned.'
          : 'A protected resource cannot be replaced, erased or deleted, and nor can its stack.'}
      </p>
    </Confirm>
  );
}
