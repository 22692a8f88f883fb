import { address, type Query } from "../address";
import type { Error as ApiError } from "./schema";

/** The Date header counts whole seconds, so a smaller difference says nothing. */
const CLOCK_TOLERANCE_MS = 3_000;
let serverLeadMs = 0;

export class Refusal extends Error {
  constructor(
    reason: string,
    readonly status: number,
  ) {
    super(reason);
  }
}

export class Unreachable extends Error {
  constructor() {
    super("the server cannot be reached");
  }
}

export const isNotFound = (error: unknown) => error instanceof Refusal && error.status === 404;

/** The time by the server, so that a chess clock is right on a device whose own is wrong. */
export const serverNow = () => Date.now() + serverLeadMs;

export const get = <Answer>(path: string, query?: Query) => request<Answer>(address(path, query));

export const send = <Answer>(method: "POST" | "DELETE", path: string, body?: object) =>
  request<Answer>(address(path), {
    method,
    ...(body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
  });

async function request<Answer>(url: string, options?: RequestInit): Promise<Answer> {
  const response = await fetch(url, options).catch(() => {
    throw new Unreachable();
  });
  const lead = Date.parse(response.headers.get("date") ?? "") - Date.now();
  serverLeadMs = Math.abs(lead) > CLOCK_TOLERANCE_MS ? lead : 0;
  if (response.ok) return response.json();

  // A proxy or a static host refuses in its own words, which are not JSON.
  const refusal: Partial<ApiError> = await response.json().catch(() => ({}));
  throw new Refusal(refusal.error ?? `the server answered ${response.status}`, response.status);
}
