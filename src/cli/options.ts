// The flags, as commands receive them.

import type { ValueMap } from '../template/index.js';
import type { Project } from './project/stacks-file.js';

export interface CommonFlags {
  /** What stacks.yaml says, if the working folder has one. */
  readonly project?: Project;
  /** With `--all`, takes the result that `--json` would print. */
  readonly onJson?: (result: object) => void;
  readonly json?: boolean;
  readonly plugins?: string[];
  readonly state?: string;
  readonly cloud?: string;
  readonly server?: string;
}

export interface TemplateFlags extends CommonFlags {
  readonly environment?: string[];
  readonly parameter?: Record<string, string>;
  readonly parameterFile?: Record<string, string>;
  /** The stack's `parameters` in stacks.yaml. */
  readonly boundParameters?: ValueMap;
  readonly unset?: string[];
  readonly dropEnvironment?: boolean;
  readonly use?: string[];
  readonly prices?: string;
  readonly library?: string[];
}

export interface PlanFlags extends CommonFlags {
  readonly refresh?: boolean;
  readonly quotaCheck?: boolean;
  readonly replace?: string[];
  /** A saved plan. */
  readonly plan?: string;
  /** With `--all`, the earlier stacks whose outputs are going to change. */
  readonly awaited?: string[];
  readonly timeout?: number;
  readonly rollback?: boolean;
  readonly tag?: string[];
}

export interface ConfirmFlags extends CommonFlags {
  readonly yes?: boolean;
}

export type ApplyFlags = ConfirmFlags & PlanFlags;

export type { Address } from '../api/address.js';
