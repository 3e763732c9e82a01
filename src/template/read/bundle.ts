/** A template with every file that it needs, as text. */
export interface Bundle {
  /** The name of the root template among `files`. */
  readonly template: string;
  /** The names of the environment files among `files`. Later ones win. */
  readonly environments: readonly string[];
  readonly files: ReadonlyMap<string, string>;
  /** For each file, the names that it uses and the files that they mean. Without an entry, a name means itself. */
  readonly links?: ReadonlyMap<string, ReadonlyMap<string, string>>;
}

/** The name among the bundle's files that `name` means when it is written in the file `from`. */
export function linkedName(bundle: Bundle, from: string, name: string): string {
  return bundle.links?.get(from)?.get(name) ?? name;
}
