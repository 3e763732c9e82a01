// Node filters, of 1.x and of 2.0, as clauses that a candidate meets or not.
import { type Data, lateIn, numberOf, Quantity, textOf } from '../read/data.js';
import { Doc } from '../read/doc.js';
import type { Context } from '../topology/context.js';
import type { Capability, Entity, Target } from '../topology/entities.js';
import { callIn, contextOf, evaluate, settled } from '../topology/evaluate.js';
import { followPath } from '../topology/paths.js';
import { clausesIn, clauseText, meets } from '../topology/schema.js';
import type { Literal } from './model.js';
import { canonical, FLAVOR_PROPERTIES, flavorProperty, IMAGE_PROPERTIES, imageProperty, READINGS } from './offer.js';
import type { Problem } from './problem.js';

type Trial = NonNullable<Context['trial']>;

export interface Clause {
  readonly text: string;
  readonly doc: Doc;
  /** Zero if it is met, else how far from that the candidate is, up to 1. */
  miss(trial: Trial): number;
}

/** Above zero, and smaller the nearer the two are. */
export function gap(offered: number | undefined, wanted: number | undefined): number {
  if (offered === undefined || wanted === undefined) return 1;
  return Math.max(1e-6, Math.abs(offered - wanted) / Math.max(offered, wanted, 1));
}

function distance(value: Data, operand: Data): number {
  const amountOf = (each: Data): number | undefined =>
    numberOf(value instanceof Quantity ? (Quantity.parse(textOf(each), value.units) ?? each) : each);
  return Math.min(1, ...[operand].flat().map((each) => gap(numberOf(value), amountOf(each))));
}

function propertyClauses(filters: Doc, self: Entity, holderOf: (target: Target) => Entity | undefined): Clause[] {
  const { scope } = self;
  return filters.named().flatMap(([name, constraints]) =>
    (callIn(constraints) ? [['equal', constraints] as const] : clausesIn(constraints)).flatMap(
      ([operator, doc]): Clause[] => {
        const operand = settled(evaluate(doc, contextOf(scope, 'fixed', self)), doc, scope);
        if (operand === undefined) return [];
        const miss = (trial: Trial): number => {
          const holder = holderOf(trial.target);
          const found = holder && followPath(holder, [name], false, doc, { ...contextOf(scope, 'fixed', self), trial });
          if (found === undefined || found === null) return 1;
          const value = settled(found, doc, scope);
          if (value === undefined) return 0;
          const isName = holder?.type.is('OperatingSystem') && name !== 'version' && operator !== 'pattern';
          const spell = (data: Data): Data =>
            Array.isArray(data) ? data.map(spell) : isName ? canonical(textOf(data)) : data;
          return meets(spell(value), operator, spell(operand), doc) ? 0 : distance(value, operand);
        };
        return [{ text: `${name} ${clauseText(operator, operand)}`, doc, miss }];
      },
    ),
  );
}

function conditionClauses(doc: Doc, self: Entity): Clause[] {
  const [name, given] = callIn(doc) ?? [];
  if (name === 'and' && given) return given.items().flatMap((each) => conditionClauses(each, self));
  const miss = (trial: Trial): number => {
    const value = evaluate(doc, { ...contextOf(self.scope, 'fixed', self), trial });
    return Number(lateIn(value) ? settled(value, doc, self.scope) !== undefined : value !== true);
  };
  return [{ text: textOf(doc.value), doc, miss }];
}

export function clausesOf(filter: Doc, self: Entity): Clause[] {
  if (!filter.isSet) return [];
  if (callIn(filter)) return conditionClauses(filter, self);
  const capabilities = filter.only('properties', 'capabilities').get('capabilities').named();
  return [
    ...propertyClauses(filter.get('properties'), self, ({ node }) => node),
    ...capabilities.flatMap(([name, written]) => {
      const type = self.scope.world.types.find('capability', new Doc(name, written.source, written.path));
      const holderOf = ({ node }: Target): Entity | undefined =>
        node.capabilities.get(name) ??
        [...node.capabilities.values()].find((each) => type && each.type.derivesFrom(type));
      return propertyClauses(written.only('properties').get('properties'), self, holderOf);
    }),
  ];
}

/**
 * How far the target is from meeting the clause. What a server leaves open is for its flavor or its image to meet,
 * should `when` hold.
 */
export function applyClause(problem: Problem, clause: Clause, target: Target, when: Literal): number {
  const partOf = ({ node, type }: Capability, name: string): 'flavor' | 'image' | undefined => {
    if (node !== target.node || node.kind !== 'server') return undefined;
    if (type.is('Container') && FLAVOR_PROPERTIES.includes(name)) return 'flavor';
    return type.is('OperatingSystem') && IMAGE_PROPERTIES.includes(name) ? 'image' : undefined;
  };
  const parts = new Set<string | undefined>();
  const miss = clause.miss({ target, offered: (capability, name) => void parts.add(partOf(capability, name)) });
  if (!parts.has('flavor') && !parts.has('image')) return miss;
  if (parts.has('flavor') && parts.has('image')) clause.doc.unsupported('one condition on both a flavor and an image');
  const sizing = problem.sizings.get(target.node);
  if (!sizing) return 0;
  const missWith = (read: (name: string) => Data): number =>
    clause.miss({ target, offered: (capability, name) => (partOf(capability, name) ? read(name) : undefined) });
  const { model } = problem;
  const { text, doc } = clause;
  if (parts.has('image'))
    model.narrow(sizing.image, text, doc, (image) => missWith((name) => imageProperty(image, name)), when);
  else
    model.narrow(
      sizing.flavor,
      text,
      doc,
      (flavor) => Math.min(...READINGS.map((reading) => missWith((name) => flavorProperty(flavor, name, reading)))),
      when,
    );
  return 0;
}
