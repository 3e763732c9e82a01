import { isMap, isTemplateName, parseDocument, registryFiles, type Value } from '../template/index.js';

export type Role = 'template' | 'environment' | 'data';

export interface Mention {
  readonly name: string;
  readonly role: Role;
}

const TYPE_KEYS = new Set(['type', 'Type', 'provider', 'Provider']);
/** Most templates name no file, and need not be parsed to see that. */
const MAY_NAME_A_FILE = /get_file|TemplateURL|\.(ya?ml|template|json)|:\/\/|\\[ux/\r\n]/;

/** What the file is for, where this member of a map names one. */
export function roleOf(key: string, text: string): Role | undefined {
  if (key === 'get_file') return 'data';
  return key === 'TemplateURL' || (TYPE_KEYS.has(key) && isTemplateName(text)) ? 'template' : undefined;
}

function collect(value: Value, mentions: Mention[]): void {
  if (Array.isArray(value)) for (const item of value) collect(item, mentions);
  if (!isMap(value)) return;
  for (const [key, member] of value) {
    const role = typeof member === 'string' && roleOf(key, member);
    if (role) mentions.push({ name: member as string, role });
    else collect(member, mentions);
  }
}

/** The files that a file names. One that cannot be parsed names none; whoever reads it reports that. */
export function mentionsIn(text: string, role: Role): Mention[] {
  if (role === 'data' || !MAY_NAME_A_FILE.test(text)) return [];
  const document = parseDocument(text, '', () => {}) ?? null;
  if (role === 'environment') return registryFiles(document).map((name) => ({ name, role: 'template' }));
  const mentions: Mention[] = [];
  collect(document, mentions);
  return mentions;
}
