import { toPlain, type ValueMap } from '../../template/index.js';

/** A resource's properties as plain data, which is how handlers get them. */
export type Properties = Record<string, unknown>;

export const plainProperties = (values: ValueMap): Properties => toPlain(values) as Properties;
