import { existsSync } from 'node:fs';
import type { Field } from '../fields.js';
import { log } from '../log.js';
import { mustRun, run } from '../programs.js';
import { absolutePath, operand, type Section } from './step.js';

const option = (flag: string, value: string | undefined): string[] => (value ? [flag, value] : []);

function idOf(field: Field): string | undefined {
  const id = field.optionalText();
  return id === undefined || /^\d+$/.test(id) ? id : field.refuse('must be a whole number');
}

/** An account that is there already must have the wanted id, since files are owned by number. */
async function exists(database: 'passwd' | 'group', name: string, id: string | undefined): Promise<boolean> {
  const { code, stdout } = await run(['getent', database, name]);
  const actual = stdout.split(':')[2];
  if (code === 0 && id !== undefined && Number(id) !== Number(actual))
    throw new Error(`The ${database === 'group' ? 'group' : 'user'} ${name} exists with the id ${actual}, not ${id}.`);
  return code === 0;
}

export const groups: Section = (section) =>
  section.entries().map(([key, group]) => {
    const [name, gid] = [operand(key, section), idOf(group.at('gid'))];
    return async () => {
      if (await exists('group', name, gid)) return;
      log(`Adding the group ${name}`);
      await mustRun(['groupadd', '--system', ...option('--gid', gid), name]);
    };
  });

export const users: Section = (section) =>
  section.entries().map(([key, user]) => {
    const [name, uid] = [operand(key, section), idOf(user.at('uid'))];
    const homeDir = user.at('homeDir');
    const home = homeDir.isAbsent ? [] : ['--home', absolutePath(homeDir.text(), homeDir)];
    const memberships = option('--groups', user.at('groups').texts().join(','));
    return async () => {
      if (await exists('passwd', name, uid)) {
        const edits = [...home, ...(memberships.length > 0 ? ['--append', ...memberships] : [])];
        if (edits.length > 0) await mustRun(['usermod', ...edits, name]);
        return;
      }
      log(`Adding the user ${name}`);
      // useradd would try to make a group of this name, and fail.
      const primary = (await exists('group', name, undefined)) ? ['--gid', name] : [];
      const shell = ['/usr/sbin/nologin', '/sbin/nologin'].find(existsSync) ?? '/bin/false';
      const details = [...option('--uid', uid), ...primary, ...home, ...memberships];
      await mustRun(['useradd', '--system', '--no-create-home', '--shell', shell, ...details, name]);
    };
  });
