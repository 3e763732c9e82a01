import { type Document, fromPlain, secret } from '../../plugin/index.js';

/** A cloud's document with these members marked as secret, so that `show` gives them only to those who may see them. */
export function withSecrets(
  document: Document | undefined,
  isSecret: (member: string) => boolean,
): Document | undefined {
  const marked = ([member, value]: [string, unknown]): [string, unknown] => [
    member,
    value && isSecret(member) ? secret(fromPlain(value)) : value,
  ];
  return document && Object.fromEntries(Object.entries(document).map(marked));
}
