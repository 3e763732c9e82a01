/** How what is outside Convect, such as a guest or a monitoring system, reaches one resource. */
export interface GuestAccess {
  /** A URL that needs no token. It works for as long as the resource exists. */
  signedUrl(kind: 'signal' | 'waitcondition'): string;
  /** The resource's signal route in the REST API. */
  readonly signalUrl: string;
}
