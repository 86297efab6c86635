/** A connection to a relay, as much of it as the uplink needs. */
export interface Link {
  /** The host of the proxy that it goes through. */
  through?: string;
  send(text: string): void;
  close(): void;
}

export interface LinkEvents {
  opened(): void;
  received(text: string): void;
  closed(code: number, cause?: string, fix?: string): void;
}

export interface RelayAddress {
  url: string;
  /** A PEM file of certificate authorities to trust besides Node's and the system's. */
  caFile?: string;
}

/** Never calls `events` before it returns. */
export type Dial = (relay: RelayAddress, events: LinkEvents) => Link;

export function isLoopback(hostname: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** The cause to give for a link that stays silent. */
export function silenceOf({ through }: Pick<Link, 'through'> = {}): string {
  return through ? `it did not answer through the proxy ${through}` : 'it did not answer';
}
