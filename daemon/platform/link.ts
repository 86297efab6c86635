/** A connection to a relay, as much of it as the uplink needs. */
export interface Link {
  send(text: string): void;
  close(): void;
}

export interface LinkEvents {
  opened(): void;
  received(text: string): void;
  closed(code: number, cause?: string): void;
}

export interface RelayAddress {
  url: string;
  /** A PEM file of certificate authorities to trust besides the public ones. */
  caFile?: string;
}

/** Never calls `events` before it returns. */
export type Dial = (relay: RelayAddress, events: LinkEvents) => Link;
