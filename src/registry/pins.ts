// How a goal pins the published templates that it may use, and how a stack keeps them from one goal to the next.
import { type Goal, isPinnedFile, PINNED_PREFIX, type PinnedProvider } from '../engine/index.js';
import { bundleOf, inputOf } from '../loader/input.js';
import { type Bundle, encodeValue, parseDocument, same } from '../template/index.js';
import { originOf, type Published, type PublishScope, requirePublished } from './registry.js';
import { pinShipped } from './shipped.js';

/** What a stack's present goal has settled. */
export interface Pins {
  /** The stack's own copies, whether or not they are still published, and whoever can see them. */
  readonly copies: readonly Published[];
  /** The names that were chosen with `--use`. */
  readonly use: readonly string[];
  /** Whether the stack has the type already, so that a default that came later must leave it alone. */
  hasType(type: string): boolean;
}

const NO_PINS: Pins = { copies: [], use: [], hasType: () => false };

const folderOf = ({ scope, name }: Pick<Published, 'scope' | 'name'>): string => `${PINNED_PREFIX}${scope}/${name}/`;

/** Adds a published template's files under a folder of its own, with links so that its names still mean its own files. */
function pinFiles(
  published: Published,
  files: Map<string, string>,
  links: Map<string, ReadonlyMap<string, string>>,
): string {
  const own = bundleOf(published.input());
  const pinned = (name: string): string => folderOf(published) + name;
  for (const [file, text] of own.files) {
    const named = [...own.files.keys()].filter((name) => text.includes(name)).map((name) => [name, name] as const);
    files.set(pinned(file), text);
    links.set(
      pinned(file),
      new Map([...named, ...(own.links?.get(file) ?? [])].map(([written, name]) => [written, pinned(name)])),
    );
  }
  return pinned(own.template);
}

/** The reverse of `pinFiles`. */
function copyOf({ bundle, use }: Goal, pin: PinnedProvider): Published {
  const [scope, name] = pin.file.slice(PINNED_PREFIX.length).split('/') as [PublishScope, string];
  const folder = folderOf({ scope, name });
  const own = (file: string): string => file.slice(folder.length);
  const inFolder = <T>(byFile: ReadonlyMap<string, T> = new Map()): [string, T][] =>
    [...byFile].filter(([file]) => file.startsWith(folder)).map(([file, each]) => [own(file), each]);
  const links = inFolder(bundle.links).map(
    ([file, names]) => [file, new Map(Array.from(names, ([written, target]) => [written, own(target)]))] as const,
  );
  const files = new Map(inFolder(bundle.files));
  return {
    name,
    scope,
    type: pin.type,
    isDefault: pin.inForce && !use?.includes(pin.name),
    isShadowed: pin.name === '',
    input: () => inputOf({ template: own(pin.file), environments: [], files, links: new Map(links) }),
  };
}

/** The pins of a stack's goal, without those named in `unset`. */
export function pinsOf(goal: Goal, unset: readonly string[] = []): Pins {
  const all = (goal.providers ?? []).filter(({ isBuiltin }) => !isBuiltin).map((pin) => copyOf(goal, pin));
  const released = new Set(all.filter(({ name }) => unset.includes(name)).map(({ type }) => type));
  return {
    copies: all.filter(({ name }) => !unset.includes(name)),
    use: (goal.use ?? []).filter((name) => !unset.includes(name)),
    hasType: (type) => !released.has(type) && [...goal.bundle.files.values()].some((text) => text.includes(type)),
  };
}

/** Clients send a template as JSON, so its text may differ from the one that was published. */
function isRootOf({ files, template }: Bundle, published: Published): boolean {
  const root = files.get(template) ?? '';
  if (!root.includes(published.type)) return false;
  const input = published.input();
  const read = (text = '') => parseDocument(text, '', () => {});
  return same(read(root), read(input.files[input.template]));
}

/** What a goal can resolve to. Asking for a name with `--use` takes what is published under it now. */
function candidatesFor(goal: Goal, visible: readonly Published[], { copies, hasType }: Pins): Published[] {
  const asked = new Set(goal.use?.flatMap((name) => visible.find((each) => each.name === name) ?? []));
  const isAsked = (name: string): boolean => [...asked].some((each) => each.name === name);
  const kept = copies.filter((copy) => ![...asked].some((each) => folderOf(each) === folderOf(copy)));
  const fresh = visible.filter((each) => !kept.some((copy) => folderOf(copy) === folderOf(each)));
  const staysDefault = (each: Published): boolean =>
    each.isDefault && (asked.has(each) || !(hasType(each.type) || isRootOf(goal.bundle, each)));
  return [
    ...kept.map((copy) => (isAsked(copy.name) ? { ...copy, isShadowed: true } : copy)),
    ...fresh.map((each) => ({ ...each, isDefault: staysDefault(each) })),
  ];
}

/** The goal with the published templates that it may resolve to: the stack's own copies, and then those of today. */
export function pinned(goal: Goal, visible: readonly Published[], pins = NO_PINS): Goal {
  const candidates = candidatesFor(goal, visible, pins);
  const named = candidates.filter(({ isShadowed }) => !isShadowed);
  const asked = (goal.use ?? []).map((name) => requirePublished(named, name));
  const stillChosen = pins.use
    .flatMap((name) => named.find((each) => each.name === name) ?? [])
    .filter(({ type }) => !asked.some((each) => each.type === type));
  const chosen = [...asked.toReversed(), ...stillChosen];
  const inForce = new Set([...chosen, ...candidates.filter(({ isDefault }) => isDefault)]);

  const files = new Map([...goal.bundle.files].filter(([name]) => !isPinnedFile(name)));
  const links = new Map([...(goal.bundle.links ?? [])].filter(([name]) => !isPinnedFile(name)));
  const providers: PinnedProvider[] = [];
  const waiting = new Set([...inForce, ...candidates]);
  // What is in force may stand for a type that no file spells out, such as one that a wildcard maps to.
  const isNeeded = (each: Published): boolean =>
    inForce.has(each) || [...files.values()].some((text) => text.includes(each.name));
  for (let next = [...waiting].find(isNeeded); next; next = [...waiting].find(isNeeded)) {
    waiting.delete(next);
    const isNamed = named.find(({ name }) => name === next.name) === next;
    providers.push({
      name: isNamed ? next.name : '',
      type: next.type,
      file: pinFiles(next, files, links),
      origin: originOf(next),
      inForce: inForce.has(next),
    });
  }
  providers.push(...pinShipped(files, links, encodeValue(goal.parameters)));
  const bundle: Bundle = { ...goal.bundle, files, links };
  const some = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
  return { ...goal, bundle, providers: some(providers), use: some(chosen.map(({ name }) => name)) };
}
