// The flags, as commands receive them.

export interface CommonFlags {
  readonly json?: boolean;
  readonly plugins?: string[];
  readonly state?: string;
  readonly cloud?: string;
  readonly server?: string;
}

export interface TemplateFlags extends CommonFlags {
  readonly environment?: string[];
  readonly parameter?: Record<string, string>;
  readonly unset?: string[];
  readonly dropEnvironment?: boolean;
  readonly use?: string[];
  readonly prices?: string;
  readonly library?: string[];
}

export interface PlanFlags extends CommonFlags {
  readonly refresh?: boolean;
  readonly quotaCheck?: boolean;
}

export interface ConfirmFlags extends CommonFlags {
  readonly yes?: boolean;
}

export interface ApplyFlags extends ConfirmFlags, PlanFlags {
  readonly timeout?: number;
  readonly rollback?: boolean;
  readonly tag?: string[];
}

export type { Address } from '../api/address.js';
