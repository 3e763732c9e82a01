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
  readonly use?: string[];
}

export interface ConfirmFlags extends CommonFlags {
  readonly yes?: boolean;
}

export interface ApplyFlags extends ConfirmFlags {
  readonly timeout?: number;
  readonly rollback?: boolean;
  readonly tag?: string[];
}

export interface Address {
  readonly host: string;
  readonly port: number;
}
