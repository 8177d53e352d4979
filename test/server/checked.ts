import { expect } from "vitest";
import { ROUTES } from "../../src/server/routes/table.ts";

function routeOf(method, address) {
  const [path] = address.split("?");
  const matches = (route) => new RegExp(`^${route.path.replace(/\{\w+\}/g, "[^/]+")}$`).test(path);
  return ROUTES.find((route) => route.method === method.toLowerCase() && matches(route));
}

/** A caller whose every reply is held against the schema that the OpenAPI document gives for it. */
export function checked(caller) {
  const call = async (method, address, body) => {
    const reply = await caller.call(method, address, body);
    if (reply.status < 400) expect(routeOf(method, address).reply.safeParse(reply.json).error, address).toBeUndefined();
    return reply;
  };
  const get = (address) => call("GET", address);
  /** Follows `next` to the end. */
  const all = async (address, key, cursor) => {
    const page = await get(cursor ? `${address}&cursor=${cursor}` : address);
    return [...page[key], ...(page.next ? await all(address, key, page.next) : [])];
  };
  return { ...caller, call, get, all, post: (address, body) => call("POST", address, body) };
}
