// The token. It is stored only for as long as its tab lasts, so a new tab asks the open ones for it.
import { Shared } from './shared.js';

const TOKEN_KEY = 'convect.token';

type Message = { readonly kind: 'wanted' } | { readonly kind: 'offered' | 'ended'; readonly token: string };

export const token = new Shared(sessionStorage.getItem(TOKEN_KEY) ?? '');
token.watch((value) => (value ? sessionStorage.setItem(TOKEN_KEY, value) : sessionStorage.removeItem(TOKEN_KEY)));

const tabs = new BroadcastChannel(TOKEN_KEY);
const tell = (message: Message): void => tabs.postMessage(message);
let isAsking = !token.value;
token.watch(() => {
  isAsking = false;
});

tabs.addEventListener('message', ({ data }: MessageEvent<Message>) => {
  if (data.kind === 'wanted' && token.value) tell({ kind: 'offered', token: token.value });
  if (data.kind === 'offered' && isAsking) token.set(data.token);
  if (data.kind === 'ended' && data.token === token.value) token.set('');
});
if (isAsking) tell({ kind: 'wanted' });

/** Every tab that has this token forgets it. */
export function logOut(): void {
  tell({ kind: 'ended', token: token.value });
  token.set('');
}
