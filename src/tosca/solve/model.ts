// All the choices of a topology as one program of 0-or-1 variables.
import type { Doc } from '../read/doc.js';

/** The number of a variable. */
export type Literal = number;
export const ALWAYS: Literal = 0;

/** In the order in which they count. */
export const COSTS = ['changes', 'unpriced', 'price', 'vcpus', 'ram', 'disk', 'taste'] as const;
export type Cost = Partial<Record<(typeof COSTS)[number], number>>;

export type Term = readonly [literal: Literal, factor: number];

/** The sum of the terms is at most `bound`, or with `isExact` equal to it. */
export interface Row {
  readonly terms: readonly Term[];
  readonly bound: number;
  readonly isExact?: boolean;
}

export interface Option<T> {
  /** Names it from one update to the next. */
  readonly key: string;
  readonly text: string;
  readonly value: T;
  readonly literal: Literal;
}

export interface Decision<T = unknown> {
  readonly id: string;
  readonly options: readonly Option<T>[];
  /** It is made only if this holds. */
  readonly when: Literal;
  readonly rules: Rule[];
}

/** A constraint as its author knows it. */
export interface Rule {
  readonly text: string;
  readonly doc: Doc;
  readonly rows: Row[];
  /** Where it narrows one decision: how far each option is from meeting it. */
  readonly narrows?: { readonly decision: Decision; readonly misses: readonly number[]; readonly when: Literal };
}

/** @limit TOSCA: Terms in the search for a solution */
const MAX_TERMS = 2_000_000;

export class Model {
  readonly costs: Cost[] = [{}];
  readonly decisions: Decision[] = [];
  /** What ties the variables together. It is never part of a conflict. */
  readonly structure: Row[] = [{ terms: [[ALWAYS, 1]], bound: 1, isExact: true }];
  readonly rules: Rule[] = [];
  private size = 0;

  constructor(
    private readonly topology: Doc,
    /** By the id of each decision, the key of the option that the stack has now. */
    readonly earlier: ReadonlyMap<string, string>,
  ) {}

  private variable(cost: Cost = {}): Literal {
    return this.costs.push(cost) - 1;
  }

  private counted(row: Row): Row {
    this.size += row.terms.length;
    if (this.size > MAX_TERMS) this.topology.fail(`The choices to search pass the limit of ${MAX_TERMS} terms`);
    return row;
  }

  /** Exactly one of the options, of which there must be some. Of equals, the first is preferred. */
  choose<T>(
    id: string,
    offered: readonly (Omit<Option<T>, 'literal'> & { cost?: Cost })[],
    when: Literal,
  ): Decision<T> {
    const kept = this.earlier.get(id);
    const options = offered.map(({ cost, ...option }, taste) => {
      const changes = kept === undefined || kept === option.key ? 0 : 1;
      return { ...option, literal: this.variable({ taste, changes, ...cost }) };
    });
    const terms = options.map(({ literal }): Term => [literal, 1]);
    this.structure.push(this.counted({ terms: [...terms, [when, -1]], bound: 0, isExact: true }));
    const decision = { id, options, when, rules: [] };
    this.decisions.push(decision);
    return decision;
  }

  implies(literal: Literal, consequence: Literal): void {
    const terms: Term[] = [
      [literal, 1],
      [consequence, -1],
    ];
    if (literal !== consequence) this.structure.push(this.counted({ terms, bound: 0 }));
  }

  /** A variable that is 1 at least where all the literals of any one list are. */
  anyOf(lists: readonly (readonly Literal[])[]): Literal {
    const needed = lists.map((list) => [...new Set(list)].filter((literal) => literal !== ALWAYS));
    if (needed.some(({ length }) => length === 0)) return ALWAYS;
    if (needed.length === 1 && needed[0]?.length === 1) return needed[0][0] as Literal;
    const result = this.variable();
    for (const list of needed) {
      const terms = list.map((literal): Term => [literal, 1]);
      this.structure.push(this.counted({ terms: [...terms, [result, -1]], bound: list.length - 1 }));
    }
    return result;
  }

  require(text: string, doc: Doc, rows: readonly Row[]): void {
    this.rules.push({ text, doc, rows: rows.map((row) => this.counted(row)) });
  }

  /** Bars the options for which `miss` is above zero. */
  narrow<T>(decision: Decision<T>, text: string, doc: Doc, miss: (value: T) => number, when = ALWAYS): void {
    const misses = decision.options.map(({ value }) => miss(value));
    const barred = decision.options.filter((_, index) => misses[index] !== 0).map(({ literal }) => literal);
    const rows = barred.length > 0 ? [this.counted(atMost(1, [...barred, when]))] : [];
    const rule = { text, doc, rows, narrows: { decision, misses, when } };
    decision.rules.push(rule);
    if (rows.length > 0) this.rules.push(rule);
  }
}

export const atMost = (bound: number, literals: readonly Literal[]): Row => ({
  terms: literals.map((literal) => [literal, 1]),
  bound,
});
