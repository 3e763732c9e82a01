import type { GuestAccess } from '../plugin/index.js';
import type { Instance } from './instance.js';
import type { Session } from './session.js';

export function guestAccess(_session: Session, { stack: { row }, name }: Instance): GuestAccess {
  const signalUrl = `/v1/${row.projectId}/stacks/${row.name}/${row.id}/resources/${name}/signal`;
  return { signalUrl, signedUrl: () => signalUrl };
}
