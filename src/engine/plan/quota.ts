// Whether a plan fits in the project's quotas. Nothing is deleted until all else is done, so the peak is all that it adds.

import { type Cloud, CloudError, type PlannedMembers, type ResourceType, type Usage } from '../../plugin/index.js';
import type { Place, Report, Value, ValueMap } from '../../template/index.js';
import { hasSecret, MASK, mapMembers, Secret, UNKNOWN } from '../../template/index.js';
import type { Properties } from '../model/properties.js';
import { plainProperties } from '../model/properties.js';
import type { Catalog } from '../types/catalog.js';
import type { Decision } from './decide.js';

export const OVER_QUOTA = 'quota';

type Quotas = Catalog['quotas'][number];

interface Need {
  readonly amount: number;
  /** The amount follows from a secret, such as a hidden size. */
  readonly isSecret: boolean;
  readonly certain: boolean;
  readonly place: Place;
}

const secretsUnknown = (value: Value): Value => (value instanceof Secret ? UNKNOWN : mapMembers(value, secretsUnknown));

export class QuotaCheck {
  private readonly needs = new Map<string, Need[]>();

  private readonly readings = new Map<Quotas, ReturnType<Quotas['read']>>();

  constructor(
    private readonly catalog: Catalog,
    private readonly cloud: Cloud,
  ) {}

  clear(): void {
    this.needs.clear();
  }

  /** Starts to read the quotas that a new resource of this type will count against, beside the plan's look-ups. */
  expect({ service, usage }: ResourceType): void {
    for (const quotas of usage ? this.catalog.quotas : [])
      if (quotas.service === service && !this.readings.has(quotas)) this.read(quotas).catch(() => {});
  }

  async add({ desired, difference: { action }, prior }: Decision, certain: boolean, place: Place): Promise<void> {
    const { usage } = desired.type.known.handlers;
    const isUnderWay = action === 'create' && prior?.lifecycle.phase === 'creating';
    if (!usage || action === 'none' || isUnderWay || desired.externalId !== undefined) return;
    const usageOf = async (values: ValueMap): Promise<Usage> =>
      usage(plainProperties(values) as PlannedMembers<Properties>, this.cloud);
    const before = action === 'update' && prior ? await usageOf(prior.values) : {};
    const wanted = await usageOf(desired.values);
    const open = hasSecret(desired.values) ? await usageOf(secretsUnknown(desired.values) as ValueMap) : wanted;
    for (const [name, after] of Object.entries(wanted)) {
      const amount = after - (before[name] ?? 0);
      if (amount <= 0) continue;
      const needs = this.needs.get(name) ?? [];
      this.needs.set(name, needs);
      needs.push({ amount, isSecret: open[name] !== after, certain, place });
    }
  }

  private read(quotas: Quotas): ReturnType<Quotas['read']> {
    const reading = this.readings.get(quotas) ?? quotas.read(this.cloud);
    this.readings.set(quotas, reading);
    return reading;
  }

  async report(report: Report): Promise<void> {
    const readings = this.catalog.quotas.map(async (quotas) => {
      const { names, service } = quotas;
      const [place] = names.flatMap((name) => this.needs.get(name)?.[0]?.place ?? []);
      if (!place) return undefined;
      return this.read(quotas).catch((error) => {
        if (!(error instanceof CloudError)) throw error;
        report({ severity: 'warning', ...place, message: `The ${service} quotas were not checked: ${error.message}` });
      });
    });
    for (const quotas of await Promise.all(readings))
      for (const [name, quota] of Object.entries(quotas ?? {})) this.reportOne(name, quota, report);
  }

  private reportOne(name: string, { limit, used }: { limit: number; used: number }, report: Report): void {
    const all = this.needs.get(name) ?? [];
    for (const needs of [all.filter(({ certain }) => certain), all]) {
      let total = 0;
      const overflowing = needs.filter(({ amount }) => {
        total += amount;
        return used + total > limit;
      });
      if (!overflowing[0]) continue;
      const isSure = needs !== all;
      const shown = needs.some(({ isSecret }) => isSecret) ? MASK : total;
      const message = `The quota for ${name} is ${limit}, of which ${used} is in use. This ${isSure ? 'needs' : 'may need'} ${shown} more at its peak.`;
      const suggestion = 'Free some, or ask for a larger quota.';
      report({
        severity: isSure ? 'error' : 'warning',
        ...overflowing[0].place,
        message,
        suggestion,
        code: OVER_QUOTA,
      });
      return;
    }
  }
}
