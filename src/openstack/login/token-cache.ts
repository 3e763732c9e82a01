// Keeps tokens between commands, each in a file that only the user can read.
import { randomUUID, scryptSync } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CloudConfig } from '../config.js';
import type { Api } from '../discovery.js';

export interface KeptToken {
  readonly token: string;
  readonly renewAt: number;
  /** By service and endpoint, what discovery has found since the token was issued. */
  readonly apis?: Readonly<Record<string, Api>>;
}

/** These are new at each login, and say nothing of who logs in. */
const ONE_TIME = ['passcode', 'code'];

export class TokenCache {
  private readonly files = new WeakMap<CloudConfig, string>();

  constructor(private readonly folder: string) {}

  async read(config: CloudConfig): Promise<KeptToken | undefined> {
    try {
      const file = this.fileOf(config);
      const { mode, uid } = await stat(file);
      // Someone else could have put their own token there.
      if (process.getuid && (uid !== process.getuid() || (mode & 0o077) !== 0)) return undefined;
      const kept: KeptToken = JSON.parse(await readFile(file, 'utf8'));
      return kept.renewAt > Date.now() && /^[!-~]+$/.test(kept.token) ? kept : undefined;
    } catch {
      // A missing or broken file only costs a login.
      return undefined;
    }
  }

  async write(config: CloudConfig, { token, renewAt, apis }: KeptToken): Promise<void> {
    if (!Number.isFinite(renewAt)) return;
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const draft = join(this.folder, `${randomUUID()}.draft`);
      await writeFile(draft, JSON.stringify({ token, renewAt, apis }), { mode: 0o600, flag: 'wx' });
      // The file's time is the token's end, so that old files are found without being read.
      await utimes(draft, new Date(renewAt), new Date(renewAt));
      await rename(draft, this.fileOf(config));
      await this.removeEnded();
    } catch {
      // A read-only home folder only costs a login.
    }
  }

  private async removeEnded(): Promise<void> {
    const files = (await readdir(this.folder)).filter((name) => name.endsWith('.json'));
    for (const file of files.map((name) => join(this.folder, name)))
      if ((await stat(file)).mtimeMs < Date.now()) await rm(file, { force: true });
  }

  /** A changed or wrong password must not find the token, so it goes into the name, through a hash that is slow to guess. */
  private fileOf(config: CloudConfig): string {
    const known = this.files.get(config);
    if (known) return known;
    const login = Object.entries(config.auth).filter(([name]) => !ONE_TIME.includes(name));
    const name = scryptSync(JSON.stringify([config.auth_type, login.sort()]), this.folder, 16, { N: 4096 });
    const file = join(this.folder, `${name.toString('hex')}.json`);
    this.files.set(config, file);
    return file;
  }
}
