// A Fernery client for any runtime that has fetch.
import type { Routes, Tools } from "./api.js";

export type * from "./api.js";

export interface Options {
  apiKey: string;
  url?: string;
  /** For each attempt. The default is a little over the longest wait that a tool allows. */
  timeoutMs?: number;
  /** A write that is sent again is never done twice. */
  retries?: number;
}

export interface Result<Data> {
  /** What a model reads. */
  text: string;
  data: Data;
  ms: number;
}

export class FerneryError extends Error {
  override name = "FerneryError";
  /** The server's code, such as "not_found"; or "unreachable" or "bad_reply". */
  code: string;
  status?: number;
  /** Seconds. */
  retryAfter?: number;

  constructor(message: string, code: string, response?: Response, cause?: unknown) {
    super(message, { cause });
    this.code = code;
    this.status = response?.status;
    this.retryAfter = Number(response?.headers.get("Retry-After")) || undefined;
  }
}

type Optional<Given> = {} extends Given ? [given?: Given] : [given: Given];
type Parts<Route> = Route extends `${string}{${infer Name}}${infer Rest}` ? Name | Parts<Rest> : never;
type Request<Route extends keyof Routes> = { query?: Record<string, string | number> } & ([
  Parts<Route>,
] extends [never]
  ? {}
  : { path: Record<Parts<Route>, string> }) &
  ([Routes[Route]["body"]] extends [never] ? {} : { body: Routes[Route]["body"] });

const PASSING = [429, 502, 503, 504];
const LONGEST_PAUSE_SECONDS = 60;

export class Fernery {
  #options: Required<Options>;

  constructor({ apiKey, url = "http://127.0.0.1:8700", timeoutMs = 660_000, retries = 2 }: Options) {
    this.#options = { apiKey, url: url.replace(/\/+$/, ""), timeoutMs, retries };
  }

  call<Name extends keyof Tools>(
    tool: Name,
    ...[given]: Optional<Tools[Name]["arguments"]>
  ): Promise<Result<Tools[Name]["data"]>> {
    return this.#send("POST", tool, given ?? {});
  }

  /** Every memory that `memory_list` would give, fetched a page at a time. */
  async *memories(filters: Tools["memory_list"]["arguments"] = {}) {
    let cursor = filters.cursor;
    do {
      const { data } = await this.call("memory_list", { ...filters, cursor });
      yield* data.items;
      cursor = data.next_cursor;
    } while (cursor);
  }

  /** Such as `resource("DELETE agents/{id}/", { path: { id: "scout" } })`. */
  resource<Route extends keyof Routes>(
    route: Route,
    ...[given]: Optional<Request<Route>>
  ): Promise<Routes[Route]["reply"]> {
    const { path, query, body } = (given ?? {}) as Record<string, Record<string, string>>;
    const [method, pattern] = route.split(" ");
    const filled = pattern.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(path[name]));
    return this.#send(method, `${filled}?${new URLSearchParams(query)}`, body);
  }

  async #send(method: string, path: string, body: unknown) {
    const { apiKey, retries } = this.#options;
    const headers: Record<string, string> = { Authorization: `Bearer ${apiKey}` };
    if (method === "POST" && retries > 0) headers["Idempotency-Key"] = randomKey();
    for (let retried = 0; ; retried++) {
      try {
        return await this.#attempt(path, { method, headers, body: JSON.stringify(body) });
      } catch (error) {
        if (!(error instanceof FerneryError) || retried >= retries) throw error;
        const seconds = error.retryAfter ?? 0.25 * 2 ** retried * (1 + Math.random() / 2);
        if (!mayPass(error, method) || seconds > LONGEST_PAUSE_SECONDS) throw error;
        await new Promise((resume) => setTimeout(resume, seconds * 1000));
      }
    }
  }

  async #attempt(path: string, request: RequestInit) {
    const { url, timeoutMs } = this.#options;
    let response: Response, text: string;
    try {
      const signal = AbortSignal.timeout(timeoutMs);
      response = await fetch(`${url}/api/v1/${path}`, { ...request, signal, redirect: "manual" });
      text = await response.text();
    } catch (cause) {
      throw new FerneryError(`Fernery at ${url} did not answer.`, "unreachable", undefined, cause);
    }
    if (response.status === 204) return undefined;
    const reply = parsed(text);
    if (response.ok && reply) return reply;
    const stranger = `${url} answered HTTP ${response.status}, and not as Fernery does.`;
    throw new FerneryError(reply?.error?.message ?? stranger, reply?.error?.code ?? "bad_reply", response);
  }
}

function mayPass(error: FerneryError, method: string): boolean {
  // A second DELETE would report as missing what the first had deleted.
  if (method === "DELETE") return error.status === 429;
  if (error.status) return PASSING.includes(error.status);
  return (error.cause as Error).name !== "TimeoutError";
}

function parsed(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// Not randomUUID, which browsers withhold from pages served over HTTP.
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
