import type { Units } from './data.js';

const MULTIPLES = { '': 1, k: 1e3, m: 1e6, g: 1e9, t: 1e12, ki: 2 ** 10, mi: 2 ** 20, gi: 2 ** 30, ti: 2 ** 40 };
const DURATIONS = { d: 86_400, h: 3600, m: 60, s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9 };

function anyCase(factors: Readonly<Record<string, number>>, suffix = ''): Units {
  const table = new Map(Object.entries(factors).map(([prefix, factor]) => [prefix + suffix, factor]));
  return (unit) => table.get(unit.toLowerCase());
}

export const BYTES = anyCase(MULTIPLES, 'b');
export const SECONDS = anyCase(DURATIONS);
const BITS_A_SECOND = anyCase(MULTIPLES, 'bps');

export const SCALAR_UNITS = new Map<string, Units>([
  ['scalar-unit.size', BYTES],
  ['scalar-unit.time', SECONDS],
  ['scalar-unit.frequency', anyCase(MULTIPLES, 'hz')],
  [
    'scalar-unit.bitrate',
    (unit) => {
      const bits = BITS_A_SECOND(unit);
      return bits && unit.endsWith('Bps') ? bits * 8 : bits;
    },
  ],
]);
