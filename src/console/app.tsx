import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { ChangeStack } from './change/change-stack.js';
import { Login } from './login.js';
import { Heading } from './parts/heading.js';
import { Loaded } from './parts/notices.js';
import { Registry } from './reference/registry.js';
import { Types } from './reference/types.js';
import { useRemote } from './remote.js';
import { href, type Place, usePlace } from './routing.js';
import { isConnected, readSettings, readViewer } from './service.js';
import { logOut, token } from './session.js';
import { useShared } from './shared.js';
import { StackPage } from './stack/page.js';
import { StackList } from './stack-list.js';
import { ThemeSwitch } from './theme.js';
import { useMayChange, ViewerContext } from './viewer.js';

const HEARTBEAT_MS = 3000;
const SECTIONS = { stacks: 'Stacks', types: 'Types', registry: 'Registry' };

function Page({ parts: [section, id, tab], query }: Place): VNode {
  const mayChange = useMayChange();
  const [crash] = useErrorBoundary();
  if (crash) return <Heading title="This page could not be shown">{String(crash)}</Heading>;
  if (section === 'types') return <Types type={query.get('type')} />;
  if (section === 'registry') return <Registry chosen={query.get('template')} />;
  if (section === 'new' && mayChange) return <ChangeStack published={query.get('template')} />;
  if (section === 'stacks' && id) return <StackPage id={id} tab={tab} selected={query.get('resource') ?? undefined} />;
  return <StackList />;
}

export function App(): VNode {
  const place = usePlace();
  const held = useShared(token);
  const connected = useShared(isConnected);
  const auth = useRemote('settings', readSettings).data?.auth;
  const viewer = useRemote(held, readViewer, { every: HEARTBEAT_MS });
  const isRefused = viewer.error?.status === 401 || viewer.error?.status === 403;
  const known = isRefused ? undefined : viewer.data;
  const [section = '', id = ''] = place.parts;
  const current = Object.hasOwn(SECTIONS, section) ? section : 'stacks';
  const main = useRef<HTMLElement>(null);
  useEffect(() => main.current?.focus({ preventScroll: true }), [section, id]);

  return (
    <>
      <header class="top">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width="22" height="22" />
          <span>Convect</span>
        </a>
        {known && (
          <nav aria-label="Sections">
            {Object.entries(SECTIONS).map(([name, label]) => (
              <a key={name} href={href([name])} aria-current={name === current ? 'page' : undefined}>
                {label}
              </a>
            ))}
          </nav>
        )}
        <span class="who muted">{known && (known.user ? `${known.user} · ${known.role}` : 'This machine')}</span>
        <ThemeSwitch />
        {held && !isRefused && (auth === 'keystone' || auth === 'token') && (
          <button type="button" class="quiet" onClick={logOut}>
            Log out
          </button>
        )}
      </header>
      <div role="status" class="connection">
        {!connected && <p>The connection is lost, so this page may be out of date. Trying again…</p>}
      </div>
      <main ref={main} tabIndex={-1}>
        {auth && !known && (isRefused || (!held && auth !== 'none')) ? (
          <Login auth={auth} refusal={held || auth === 'none' ? viewer.error : undefined} />
        ) : (
          <Loaded remote={isRefused ? {} : viewer}>
            {(value) => (
              <ViewerContext.Provider value={value}>
                <Page key={`${section}/${id}`} {...place} />
              </ViewerContext.Provider>
            )}
          </Loaded>
        )}
      </main>
    </>
  );
}
