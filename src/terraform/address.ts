// Terraform's addresses, such as `module.app["a"].openstack_compute_instance_v2.web[0]`.

/** One module of an address, or the resource at its end. */
export interface Step {
  readonly name: string;
  /** A number from `count`, or text from `for_each`. */
  readonly key?: string | number;
  /** The address up to here, without this step's key. The instances of one block have the same. */
  readonly block: string;
  /** The address up to here. */
  readonly address: string;
}

const KEY = String.raw`\[(\d+|"(?:[^"\\]|\\.)*")\]`;
const STEP = new RegExp(String.raw`(?:module|(?:data\.)?[^.[\]]+)\.([^.[\]]+)(?:${KEY})?(?:\.|$)`, 'gy');

function keyIn(text: string): string | number {
  try {
    return JSON.parse(text);
  } catch {
    // Terraform has one escape that JSON lacks, for characters that cannot be printed.
    return text.slice(1, -1);
  }
}

export function stepsOf(address: string): Step[] {
  const steps = Array.from(address.matchAll(STEP), ({ 0: whole, 1: name = '', 2: key, index }): Step => {
    const upToHere = address.slice(0, index + whole.length).replace(/\.$/, '');
    if (key === undefined) return { name, block: upToHere, address: upToHere };
    return { name, key: keyIn(key), block: upToHere.slice(0, -key.length - 2), address: upToHere };
  });
  if (steps.at(-1)?.address !== address) throw new Error(`${address} is not an address of Terraform's.`);
  return steps;
}

/** As a state names dependencies. */
export const withoutKeys = (address: string): string => address.replace(new RegExp(KEY, 'g'), '');

/** How many modules two addresses have in common. */
export function sharedDepth(some: readonly Step[], others: readonly Step[]): number {
  const parting = some.findIndex((step, depth) => step.address !== others[depth]?.address);
  return parting < 0 ? some.length : parting;
}
