// Runs a model through HiGHS.
import type { Doc } from '../read/doc.js';
import { ALWAYS, COSTS, type Literal, type Model, type Row, type Rule, type Term } from './model.js';

/** The variables that are 1. */
export type Solution = ReadonlySet<Literal>;

/** @limit TOSCA: Seconds to search for a solution */
const TIME_LIMIT_SECONDS = 120;

type Solver = Awaited<ReturnType<typeof loadSolver>>;
let loaded: Promise<Solver> | undefined;

async function loadSolver(): Promise<{ solve(problem: string, options: object): { Status: string; Columns: object } }> {
  const { default: load } = await import('highs');
  return (load as unknown as () => ReturnType<typeof loadSolver>)();
}

function sum(terms: readonly Term[]): string {
  const factors = new Map<Literal, number>();
  for (const [literal, factor] of terms) factors.set(literal, (factors.get(literal) ?? 0) + factor);
  return Array.from(factors, ([literal, factor]) => `${factor < 0 ? '-' : '+'} ${Math.abs(factor)} x${literal}`).join(
    '\n ',
  );
}

export class Search {
  private readonly deadline = performance.now() + TIME_LIMIT_SECONDS * 1000;

  constructor(
    private readonly model: Model,
    private readonly topology: Doc,
  ) {}

  private async run(
    rules: readonly Rule[],
    objective: readonly Term[] = [],
    more: readonly Row[] = [],
  ): Promise<Solution | undefined> {
    const rows = [...this.model.structure, ...rules.flatMap((rule) => rule.rows), ...more];
    const program = [
      `Minimize\n cost: ${sum([[ALWAYS, 0], ...objective])}`,
      'Subject To',
      ...rows.map(({ terms, bound, isExact }, index) => ` r${index}: ${sum(terms)} ${isExact ? '=' : '<='} ${bound}`),
      'Binary',
      ...this.model.costs.map((_, literal) => ` x${literal}`),
      'End',
    ];
    loaded ??= loadSolver();
    const solver = await loaded;
    const time_limit = Math.max(0.001, (this.deadline - performance.now()) / 1000);
    const { Status, Columns } = solver.solve(program.join('\n'), { time_limit, mip_rel_gap: 0, output_flag: false });
    if (Status === 'Infeasible') return undefined;
    if (Status !== 'Optimal')
      this.topology.fail(`The search gave up, within its limit of ${TIME_LIMIT_SECONDS} s: ${Status}`);
    const ones = Object.entries(Columns).filter(([, { Primal }]) => Primal > 0.5);
    return new Set(ones.map(([name]) => Number(name.slice(1))));
  }

  /** Each cost in turn is brought to its least, and then held there. */
  async cheapest(): Promise<Solution | undefined> {
    const { costs, rules, decisions } = this.model;
    if (decisions.length + rules.length === 0) return new Set([ALWAYS]);
    const objectives = COSTS.map((name) =>
      costs.flatMap((cost, literal): Term[] => (cost[name] ? [[literal, cost[name]]] : [])),
    ).filter(({ length }) => length > 0);
    if (objectives.length === 0) return this.run(rules);
    const held: Row[] = [];
    let best: Solution | undefined;
    for (const terms of objectives) {
      const found = await this.run(rules, terms, held);
      if (!found) return best;
      best = found;
      const least = terms.reduce((total, [literal, factor]) => total + (found.has(literal) ? factor : 0), 0);
      held.push({ terms, bound: least + 0.5 });
    }
    return best;
  }

  /** Rules that cannot all hold, though they can without any one of them. */
  async conflict(): Promise<Rule[]> {
    let rules = this.model.rules;
    // A deletion filter that drops long runs first, so it needs few searches where few rules matter.
    for (let run = rules.length; run > 1; ) {
      run = Math.ceil(run / 2);
      for (let start = 0; start < rules.length; ) {
        const rest = rules.toSpliced(start, run);
        if (await this.run(rest)) start += run;
        else rules = rest;
      }
    }
    return rules;
  }
}
