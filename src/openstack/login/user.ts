// The person who runs this process, if there is one.
import type { TokenCache } from './token-cache.js';

export interface User {
  /** Absent without a terminal. */
  ask?(question: string, isSecret: boolean): Promise<string>;
  tell(text: string): void;
  readonly tokens?: TokenCache;
}

let user: User | undefined;

/** The command line calls this. A service never does, so it neither asks for logins nor keeps them. */
export function setUser(given: User | undefined): void {
  user = given;
}

export const currentUser = (): User | undefined => user;
