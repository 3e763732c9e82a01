// Neutron answers 404 for what the caller may not see, as it does for what is gone.
import type { Document, ReadContext } from '../../plugin/index.js';

/** The roles with which Neutron's default policies show every project's resources. */
const SEES_ALL = ['admin', 'advsvc', 'service'];

/** Why a 404 proves nothing, if the resource was made for another project and the caller may not see into that. */
export async function doubtOfAbsence({ cloud, name, properties }: ReadContext<Document>): Promise<Error | undefined> {
  const specs = properties.value_specs as Document | undefined;
  const owner = properties.tenant_id || specs?.tenant_id || specs?.project_id;
  if (!owner) return undefined;
  const { projectId, roles, userName } = await cloud.identity();
  if (owner === projectId || roles.some((role) => SEES_ALL.includes(role.toLowerCase()))) return undefined;
  return new Error(
    `"${name}" belongs to the project ${owner}, so ${userName} cannot tell whether it still exists. Run this as an administrator.`,
  );
}
