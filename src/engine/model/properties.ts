import { isUnknown, mapMembers, toPlain, unwrap, type Value, type ValueMap } from '../../template/index.js';

/** A resource's properties as plain data, which is how handlers get them. */
export type Properties = Record<string, unknown>;

/** The text in place of what is not known yet, for the handlers that make keys. */
export const STAND_IN = '\u0001';

export const withStandIns = (value: Value): Value =>
  isUnknown(unwrap(value)) ? STAND_IN : mapMembers(unwrap(value), withStandIns);

export const plainProperties = (values: ValueMap): Properties => toPlain(values) as Properties;
