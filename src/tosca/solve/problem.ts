// What the parts that build the model share.
import type { Node, Requirement, Target } from '../topology/entities.js';
import type { Policies } from '../topology/policies.js';
import type { Decision, Literal, Model } from './model.js';
import type { Flavor, Image, Offer, Prices } from './offer.js';

export interface Sizing {
  readonly flavor: Decision<Flavor>;
  readonly image: Decision<Image>;
}

export interface Problem {
  readonly model: Model;
  /** Absent in a draft, where no flavor or image is chosen. */
  readonly offer?: Offer;
  readonly prices?: Prices;
  readonly policies: Policies;
  /** For each node, what must hold for it to be part of the solution. */
  readonly presence: Map<Node, Literal>;
  /** `undefined` is no target. */
  readonly matches: Map<Requirement, Decision<Target | undefined>>;
  readonly sizings: Map<Node, Sizing>;
  /** For each volume that is made from an image. */
  readonly volumeImages: Map<Node, Decision<Image>>;
}

export const presenceOf = ({ presence }: Problem, node: Node): Literal => presence.get(node) as Literal;

/** The solver's bounds are whole numbers, so prices are too. */
export const inMillionths = (price = 0): number => Math.round(price * 1e6);
