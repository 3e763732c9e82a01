import type { Json } from '../template/values/value.js';

export interface SoftwareConfig {
  readonly id: string;
  readonly name: string | null;
  readonly group: string;
  /** Text, or a map for a structured config. */
  readonly config: Json;
  readonly inputs: readonly Readonly<Record<string, Json | undefined>>[];
  readonly outputs: readonly Readonly<Record<string, Json | undefined>>[];
  readonly options: Readonly<Record<string, Json>>;
}

/** The project's software configs. */
export interface SoftwareConfigReader {
  get(id: string): Promise<SoftwareConfig | undefined>;
}

/** Changes are committed together with the resource's next recorded progress. */
export interface SoftwareConfigs extends SoftwareConfigReader {
  /** Gives the new id. */
  create(config: Omit<SoftwareConfig, 'id'>): string;
  delete(id: string): void;
}
