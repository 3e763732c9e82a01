import pLimit from 'p-limit';
import { type Budget, type Bundle, limits, type Report } from '../template/index.js';
import { type Mention, mentionsIn, type Role } from './mentions.js';

export interface Source {
  /** The bundle's name for what the file `from` mentions; `undefined` for what is not to be gathered. */
  resolve(mention: Mention, from: string): string | undefined;
  read(name: string): Promise<string>;
  /** With one, files are parsed in slices. */
  readonly budget?: Budget;
}

const PARALLEL_READS = 8;

export function reasonOf(error: unknown): string {
  const { code, message, cause } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'there is no such file';
  return cause instanceof Error ? cause.message : message;
}

class Gathering {
  readonly files: Map<string, string>;
  readonly links: Map<string, Map<string, string>>;
  private readonly reads = new Map<string, Promise<void>>();
  private readonly visited = new Set<string>();
  private readonly limit = pLimit(PARALLEL_READS);
  private bytes = 0;
  private isFull = false;

  constructor(
    private readonly start: Bundle,
    private readonly source: Source,
    private readonly report: Report,
  ) {
    this.files = new Map(start.files);
    this.links = new Map(Array.from(start.links ?? [], ([file, links]) => [file, new Map(links)]));
    for (const text of start.files.values()) this.bytes += Buffer.byteLength(text);
  }

  async visit(file: string, role: Role, from = file): Promise<void> {
    if (this.visited.size === this.visited.add(`${role} ${file}`).size) return;
    if (!this.files.has(file) && !this.reads.has(file))
      this.reads.set(
        file,
        this.limit(() => this.read(file, from)),
      );
    await this.reads.get(file);
    const find = (): Mention[] => mentionsIn(this.files.get(file) ?? '', role);
    const visits = (await (this.source.budget?.run(find) ?? find())).map((mention) => {
      const target = this.source.resolve(mention, file);
      if (target === undefined) return undefined;
      if (target !== mention.name) this.links.set(file, (this.links.get(file) ?? new Map()).set(mention.name, target));
      return this.visit(target, mention.role, file);
    });
    await Promise.all(visits);
  }

  private async read(file: string, from: string): Promise<void> {
    if (this.reads.size > limits.bundleFiles) this.refuse(`${limits.bundleFiles} files`);
    if (this.isFull) return;
    try {
      const text = await this.source.read(file);
      this.bytes += Buffer.byteLength(text);
      if (this.bytes > limits.bundleBytes) this.refuse(`${limits.bundleBytes} bytes`);
      else this.files.set(file, text);
    } catch (error) {
      // The error comes where the file is used, if it is. That place can tell a missing file, but no other cause.
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return;
      this.report({ file: from, path: [], severity: 'warning', message: `Cannot read ${file}: ${reasonOf(error)}` });
    }
  }

  private refuse(limit: string): void {
    const message = `The template and its files pass the limit of ${limit}`;
    if (!this.isFull) this.report({ file: this.start.template, path: [], severity: 'error', message });
    this.isFull = true;
  }
}

/** Sorted, so that the order in which reads end never shows. */
const byName = <T>(map: ReadonlyMap<string, T>): Map<string, T> =>
  new Map([...map].sort(([a], [b]) => (a < b ? -1 : 1)));

/** Adds the files that a bundle's template and environments name, and those that they name in turn. */
export async function gather(start: Bundle, source: Source, report: Report): Promise<Bundle> {
  const gathering = new Gathering(start, source, report);
  const visit = async (file: string, role: Role): Promise<void> => {
    if (start.files.has(file)) await gathering.visit(file, role);
  };
  await Promise.all([
    visit(start.template, 'template'),
    ...start.environments.map((file) => visit(file, 'environment')),
  ]);
  return { ...start, files: byName(gathering.files), links: byName(gathering.links) };
}
