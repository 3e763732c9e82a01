// Reads JSON that others wrote, with errors that say where the fault is.

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Text as it is, and anything else as JSON. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : value === null || value === undefined ? '' : JSON.stringify(value);
}

export function parseJson(text: string, origin: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the source, which may hold a key.
    throw new Error(`${origin} is not valid JSON.`);
  }
}

export class Field {
  constructor(
    readonly value: unknown,
    readonly path: string,
  ) {}

  static parse(text: string, origin: string): Field {
    return new Field(parseJson(text, origin), origin);
  }

  get isAbsent(): boolean {
    return this.value === undefined || this.value === null;
  }

  refuse(problem: string): never {
    throw new Error(`${this.path} ${problem}.`);
  }

  private record(): Record<string, unknown> {
    if (this.isAbsent) return {};
    return isRecord(this.value) ? this.value : this.refuse('must be a map');
  }

  at(...keys: string[]): Field {
    return keys.reduce<Field>((parent, key) => {
      const record = parent.record();
      return new Field(Object.hasOwn(record, key) ? record[key] : undefined, `${parent.path}.${key}`);
    }, this);
  }

  /** Sorted by key. */
  entries(): [string, Field][] {
    return Object.keys(this.record())
      .sort()
      .map((key) => [key, this.at(key)]);
  }

  /** One value counts as a list of one. */
  items(): Field[] {
    if (this.isAbsent) return [];
    return Array.isArray(this.value) ? this.value.map((item, i) => new Field(item, `${this.path}[${i}]`)) : [this];
  }

  texts(): string[] {
    return this.items().map((item) => item.text());
  }

  text(): string {
    return this.optionalText() ?? this.refuse('is required');
  }

  optionalText(): string | undefined {
    if (this.isAbsent) return undefined;
    return typeof this.value === 'object' ? this.refuse('must be text') : String(this.value);
  }

  /** CloudFormation turns booleans into text. */
  flag(): boolean | undefined {
    const text = this.optionalText()?.toLowerCase();
    if (text === undefined) return undefined;
    return text === 'true' || (text !== 'false' && this.refuse('must be true or false'));
  }
}
