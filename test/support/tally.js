// Counts a check's cases, and ends it with their totals and a matching exit status.
export class Tally {
  passed = 0;
  failed = 0;

  /** A case passes if it has no faults. */
  judge(name, faults) {
    if (faults.length === 0) this.passed++;
    else {
      this.failed++;
      console.log([`FAIL ${name}`, ...faults].join('\n  '));
    }
  }

  finish() {
    console.log(`${this.passed} passed, ${this.failed} failed`);
    process.exitCode = this.failed > 0 || this.passed === 0 ? 1 : 0;
  }
}
