import { LRUCache } from 'lru-cache';
import type { Store } from '../store/index.js';
import {
  type Environment,
  type EventSink,
  type Problem,
  parseDocument,
  readEnvironment,
  readTemplate,
  type Template,
  type ValueMap,
} from '../template/index.js';
import { type Goal, readGoal } from './goal.js';

/** A goal, read. No file is parsed twice, however many stacks use it. */
export class Program {
  /** What was found wrong in the files read so far. */
  readonly problems: Problem[] = [];
  /** Set once the goal is stored. */
  goalId = '';
  private readonly templates = new Map<string, Template | undefined>();
  /** Absent if the root template is unreadable. */
  readonly root: { readonly template: Template; readonly environment: Environment } | undefined;

  constructor(public goal: Goal) {
    const template = this.template(goal.bundle.template);
    this.root = template && { template, environment: readEnvironment(goal.bundle, template, this.report) };
  }

  private readonly report = (problem: Problem): void => void this.problems.push(problem);

  /** Adds parameters of an earlier goal that the template still has and that nothing in this one gives. */
  keepParameters(earlier: ValueMap): void {
    const { template, environment } = this.root ?? {};
    const kept = [...earlier].filter(([name]) => template?.parameters.has(name) && !environment?.parameters.has(name));
    this.goal = { ...this.goal, parameters: new Map([...kept, ...this.goal.parameters]) };
  }

  /** The parameters that were given, by the request or by an environment. */
  get givenParameters(): ValueMap {
    return new Map([...(this.root?.environment.parameters ?? []), ...this.goal.parameters]);
  }

  /** The names that any template of the bundle hides, or that an environment encrypts. */
  get hiddenParameterNames(): ReadonlySet<string> {
    const { files, environments } = this.goal.bundle;
    const names = new Set(this.root?.environment.encryptedParamNames);
    for (const [file, text] of files) {
      if (environments.includes(file) || !/hidden|NoEcho/.test(text)) continue;
      // Read apart, since a file that is no template is not a problem of this program.
      const document = parseDocument(text, file, () => {});
      const template = document === undefined ? undefined : readTemplate(document, file, () => {});
      for (const { name, hidden } of template?.parameters.values() ?? []) if (hidden) names.add(name);
    }
    return names;
  }

  template(file: string): Template | undefined {
    if (!this.templates.has(file)) {
      const text = this.goal.bundle.files.get(file);
      const document = text === undefined ? undefined : parseDocument(text, file, this.report);
      this.templates.set(file, document === undefined ? undefined : readTemplate(document, file, this.report));
    }
    return this.templates.get(file);
  }
}

const CACHED_CHARACTERS = 8_000_000;

function sizeOf({ goal }: Program): number {
  let size = 1000;
  for (const text of goal.bundle.files.values()) size += text.length;
  // The newest is always kept, even if it is larger than the whole cache.
  return Math.min(size, CACHED_CHARACTERS);
}

/** The programs of stored goals. A goal's id is its content's fingerprint, so an entry is never stale. */
export class Programs {
  private readonly cache = new LRUCache<string, Program>({ maxSize: CACHED_CHARACTERS, sizeCalculation: sizeOf });

  constructor(private readonly store: Store) {}

  /** A program that will fill the cache need not share memory with those that it will push out. */
  makeRoomFor(program: Program): void {
    if (sizeOf(program) > CACHED_CHARACTERS / 2 && this.cache.get(program.goalId) !== program) this.cache.clear();
  }

  remember(goalId: string, program: Program): void {
    program.goalId = goalId;
    this.cache.set(goalId, program);
  }

  async sinksOf(rootId: string, goalId: string): Promise<readonly EventSink[]> {
    const cached = this.cache.get(goalId);
    if (cached) return cached.root?.environment.eventSinks ?? [];
    // A delete need not parse the template.
    const { bundle } = await readGoal(this.store, rootId, goalId);
    return readEnvironment(bundle, undefined, () => {}).eventSinks;
  }

  async load(rootId: string, goalId: string): Promise<Program> {
    const program = this.cache.get(goalId) ?? new Program(await readGoal(this.store, rootId, goalId));
    this.remember(goalId, program);
    return program;
  }
}
