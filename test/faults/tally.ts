// What a run has seen: the faults that landed, and the promises that were broken.
export class Tally {
  landed = new Map();
  counts = new Map();
  takeovers = new Map();
  violations = new Set();
  startedAt = Date.now();

  get total() {
    return [...this.landed.values()].reduce((sum, count) => sum + count, 0);
  }

  say(text) {
    console.log(`${((Date.now() - this.startedAt) / 1000).toFixed(1).padStart(6)} s  ${text}`);
  }

  land(kind) {
    this.landed.set(kind, (this.landed.get(kind) ?? 0) + 1);
  }

  count(what, more = 1) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + more);
  }

  tookOver(kind, seconds) {
    this.takeovers.set(kind, [...(this.takeovers.get(kind) ?? []), seconds]);
  }

  check(holds, violation) {
    if (holds || this.violations.has(violation)) return;
    this.violations.add(violation);
    this.say(`VIOLATION: ${violation}`);
  }

  report() {
    const table = (map) => [...map].toSorted().map(([name, count]) => `${String(count).padStart(7)}  ${name}`);
    const times = [...this.takeovers].map(([kind, seconds]) => {
      const sorted = seconds.toSorted((a, b) => a - b).map((each) => each.toFixed(1));
      return `  ${kind}: ${sorted.length} stacks, median ${sorted[sorted.length >> 1]} s, longest ${sorted.at(-1)} s`;
    });
    const sections = [
      [`Faults that landed: ${this.total}`, ...table(this.landed)],
      ['Work', ...table(this.counts)],
      ['Takeovers', ...times],
      [`Violations: ${this.violations.size}`, ...this.violations],
    ];
    console.log(`\n${sections.map((lines) => lines.join('\n')).join('\n\n')}`);
  }
}
