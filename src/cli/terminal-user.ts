// The person at the command line, as logins see them.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TokenCache } from '../openstack/login/token-cache.js';
import type { User } from '../openstack/login/user.js';
import { notice } from './output.js';

async function ask(message: string, isSecret: boolean): Promise<string> {
  const { password, text } = await import('@clack/prompts');
  const answer = await (isSecret ? password : text)({ message, output: process.stderr });
  // A cancelled prompt gives a symbol.
  return typeof answer === 'string' ? answer : '';
}

export function terminalUser(): User {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return {
    ...(process.stdin.isTTY && process.stderr.isTTY && { ask }),
    tell: notice,
    tokens: new TokenCache(join(cache, 'convect', 'tokens')),
  };
}
