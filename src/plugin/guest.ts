export type SignedUrlKind = 'signal' | 'waitcondition';

/** How what is outside Convect, such as a guest or a monitoring system, reaches one resource. All of it dies with the resource. */
export interface GuestAccess {
  /** False if Convect listens nowhere for this stack. The URLs then lead nowhere. */
  readonly hasAddress: boolean;
  /** A URL that needs no token. */
  signedUrl(kind: SignedUrlKind): string;
  /** The resource's signal route in the REST API, for users. */
  readonly signalUrl: string;
  /** The resource's own key: for the query API at `queryUrl`, or as user and password at `authUrl`. */
  readonly keyId: string;
  readonly secretKey: string;
  readonly queryUrl: string;
  readonly authUrl: string;
  /** What a login with the key gives, and where that signals the resource. */
  readonly token: string;
  readonly tokenSignalUrl: string;
}

export const NO_GUEST_ADDRESS = 'Its guest could not reach Convect, which is not listening.';
export const GIVE_GUEST_ADDRESS =
  "Give --listen and --public-url, work through a service, or use Swift's temporary URLs.";
