import { render } from 'preact';
import { App } from './app.js';
import { token } from './session.js';
import './styles/base.css';
import './styles/parts.css';
import './styles/pages.css';
import './styles/graph.css';

/** `convect console` hands its secret over in the fragment, which must not stay in the address bar. */
function takeSecret(): void {
  const secret = /^#secret=([\w-]+)$/.exec(location.hash)?.[1];
  if (!secret) return;
  history.replaceState(null, '', '#/');
  token.set(secret);
}

takeSecret();
addEventListener('hashchange', takeSecret);
render(<App />, document.body);
