// The operator's environments, which come first in every goal.

import type { ParsedGoal } from '../../engine/index.js';
import { isOperatorsFile, OPERATORS_PREFIX } from '../../engine/index.js';
import { loadEnvironmentFolder } from '../../loader/index.js';
import { type Bundle, type Report, readEnvironment, type ValueMap } from '../../template/index.js';

export type GlobalEnvironment = Omit<Bundle, 'template'>;

export const NO_GLOBAL_ENVIRONMENT: GlobalEnvironment = { environments: [], files: new Map() };

export async function loadGlobalEnvironment(folder: string | undefined): Promise<GlobalEnvironment> {
  if (folder === undefined) return NO_GLOBAL_ENVIRONMENT;
  const report: Report = ({ severity, file, message }) => {
    if (severity === 'error') throw new Error(`environment_dir: ${file.replace(OPERATORS_PREFIX, '')}: ${message}`);
  };
  const loaded = await loadEnvironmentFolder(folder, OPERATORS_PREFIX, report);
  readEnvironment({ ...loaded, template: folder }, undefined, report);
  return loaded;
}

/** Global files from an earlier goal give way to today's. */
export function withGlobal(global: GlobalEnvironment, bundle: Bundle): Bundle {
  return {
    template: bundle.template,
    environments: [...global.environments, ...bundle.environments.filter((file) => !isOperatorsFile(file))],
    files: new Map([...bundle.files, ...global.files]),
    links: new Map([...(bundle.links ?? []), ...(global.links ?? [])]),
  };
}

/** A goal's environment, without the operator's part. */
export function ownEnvironment({ goal: { bundle }, root }: ParsedGoal): ValueMap {
  if (!bundle.environments.some(isOperatorsFile)) return new Map(root?.environment.document);
  const environments = bundle.environments.filter((file) => !isOperatorsFile(file));
  return readEnvironment({ ...bundle, environments }, root?.template, () => {}).document;
}
