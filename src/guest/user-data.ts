// What the stack's user data left on this server.
import { existsSync } from 'node:fs';
import { readIfPresent } from './disk.js';
import { Field } from './fields.js';

const FOLDERS = ['/var/lib/heat-cfntools', '/var/lib/cloud/data'];

export function userDataPath(name: string): string | undefined {
  return FOLDERS.map((folder) => `${folder}/${name}`).find(existsSync);
}

export function userDataText(name: string): string | undefined {
  const path = userDataPath(name);
  return path && readIfPresent(path)?.trim();
}

/** The server's metadata when it was created. */
export function bootMetadata(): Field {
  return Field.parse(userDataText('cfn-init-data') || 'null', 'cfn-init-data');
}
