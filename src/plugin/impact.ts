// What a change costs, as a resource type declares it. Plans show it, and consent and protection are checked against it.

/** `data` loses what cannot be made again, such as a disk or a key. `downtime` interrupts a service. */
export type Impact = 'data' | 'downtime';

/** Another object in the cloud that a change destroys along with its own, such as a volume that goes with its server. */
export interface Cascade {
  readonly physicalId: string;
  /** Such as `volume`. */
  readonly noun: string;
}

export interface Effect {
  readonly impact: Impact;
  /** A sentence for the plan, such as "Its disk is erased." */
  readonly text: string;
  readonly cascades?: readonly Cascade[];
}

export const dataLoss = (text: string, cascades?: readonly Cascade[]): Effect => ({ impact: 'data', text, cascades });

export const downtime = (text: string): Effect => ({ impact: 'downtime', text });
