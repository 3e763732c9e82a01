import type { Store } from '../../store/index.js';
import type { EventSink } from '../../template/index.js';
import { readEnvironment } from '../../template/index.js';
import { type Goal, readGoal } from './goal.js';
import { ParsedGoal } from './parsed-goal.js';
import { budgetFor } from './time-slicer.js';

const CACHED_CHARACTERS = 8_000_000;
/** A goal above this size has a place of its own, so that it pushes out none of the small ones. */
const LARGE_CHARACTERS = CACHED_CHARACTERS / 4;

function sizeOf({ goal }: ParsedGoal): number {
  let size = 1000;
  for (const text of goal.bundle.files.values()) size += text.length;
  return size;
}

interface Shelf {
  size: number;
  /** By id, with the one that was used longest ago first. */
  readonly goals: Map<string, ParsedGoal>;
}

/**
 * A cache of stored goals, parsed. A goal's id is its content's fingerprint, so an entry is never stale. When the cache
 * is full, the project that holds the most gives up a goal.
 */
export class ParsedGoals {
  private readonly byProject = new Map<string, Shelf>();
  private readonly shelves = new Map<string, Shelf>();
  private readonly loading = new Map<string, Promise<ParsedGoal>>();
  private large: ParsedGoal | undefined;
  private size = 0;

  constructor(private readonly store: Store) {}

  private cached(goalId: string): ParsedGoal | undefined {
    if (this.large?.goalId === goalId) return this.large;
    const goals = this.shelves.get(goalId)?.goals;
    const parsedGoal = goals?.get(goalId);
    if (parsedGoal && goals?.delete(goalId)) goals.set(goalId, parsedGoal);
    return parsedGoal;
  }

  /** A large goal need not share memory with the one that it will push out. */
  makeRoomFor(parsedGoal: ParsedGoal): void {
    if (sizeOf(parsedGoal) > LARGE_CHARACTERS && this.large !== parsedGoal) this.large = undefined;
  }

  remember(goalId: string, parsedGoal: ParsedGoal): void {
    const { projectId } = parsedGoal;
    parsedGoal.goalId = goalId;
    const size = sizeOf(parsedGoal);
    if (size > LARGE_CHARACTERS) this.large = parsedGoal;
    if (this.cached(goalId)) return;
    const shelf = this.byProject.get(projectId) ?? { size: 0, goals: new Map() };
    this.byProject.set(projectId, shelf);
    this.shelves.set(goalId, shelf);
    shelf.goals.set(goalId, parsedGoal);
    shelf.size += size;
    this.size += size;
    while (this.size > CACHED_CHARACTERS) this.evict();
  }

  private evict(): void {
    const [projectId, shelf] = [...this.byProject].reduce((most, each) => (each[1].size > most[1].size ? each : most));
    const [goalId, parsedGoal] = shelf.goals.entries().next().value as [string, ParsedGoal];
    shelf.goals.delete(goalId);
    this.shelves.delete(goalId);
    shelf.size -= sizeOf(parsedGoal);
    this.size -= sizeOf(parsedGoal);
    if (shelf.goals.size === 0) this.byProject.delete(projectId);
  }

  /** For what needs no template, and so need not wait for one to be parsed. */
  async unparsed(rootId: string, goalId: string): Promise<Goal> {
    return this.cached(goalId)?.goal ?? readGoal(this.store.tree(rootId), goalId);
  }

  /** The goal's event sinks. Only its environments are parsed, since a delete has no use for the template. */
  async sinksOf(rootId: string, goalId: string): Promise<readonly EventSink[]> {
    const cached = this.cached(goalId);
    if (cached) return cached.root?.environment.eventSinks ?? [];
    const { bundle } = await this.unparsed(rootId, goalId);
    return (await budgetFor().run(() => readEnvironment(bundle, undefined, () => {}))).eventSinks;
  }

  async load(rootId: string, goalId: string): Promise<ParsedGoal> {
    const cached = this.cached(goalId);
    if (cached) return cached;
    // Many readers of one stack share one parse.
    const key = `${rootId} ${goalId}`;
    const loading = this.loading.get(key) ?? this.parse(rootId, goalId).finally(() => this.loading.delete(key));
    this.loading.set(key, loading);
    return loading;
  }

  private async parse(rootId: string, goalId: string): Promise<ParsedGoal> {
    const goal = await this.unparsed(rootId, goalId);
    const projectId = (await this.store.tree(rootId).stacks.get(rootId))?.projectId;
    const parsedGoal = await budgetFor(projectId).run(() => new ParsedGoal(goal));
    this.remember(goalId, parsedGoal);
    return parsedGoal;
  }
}
