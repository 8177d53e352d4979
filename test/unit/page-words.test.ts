import { expect, test } from "vitest";
import { unreachable } from "../../src/store/connection-problems.ts";
import { forThePage } from "../../web/api/page-words.ts";

test.each([
  [
    "REQUEST_INVALID",
    "reason: Too big: expected <=2000.\n/api/openapi.json describes each route.",
    /^The field "reason" is too long/,
  ],
  [
    "REQUEST_INVALID",
    "The request: Unrecognized key.\n/api/openapi.json describes each route.",
    /^Something that was entered is/,
  ],
  [
    "MEMBER_EXISTS",
    "ada is a member.\n`fairgreen tokens create --member NAME` makes one.",
    /^ada is a member.\nChoose another/,
  ],
  ["UNHEARD_OF", "It failed.\nTry --force.", /^It failed.$/],
  ["UNHEARD_OF", "It failed.\nPush the branch.", /^It failed.\nPush the branch.$/],
])("the page words %s for itself", (code, message, words) => {
  expect(forThePage(code, message)).toMatch(words);
});

test.each([
  ["DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate", "sslrootcert=FILE"],
  ["ERR_TLS_CERT_ALTNAME_INVALID", "Hostname/IP does not match", "for another name"],
  [undefined, "The server does not support SSL connections", "sslmode=disable"],
  ["28000", 'no pg_hba.conf entry for host "::1", no encryption', "wants TLS"],
  ["08P01", "unsupported startup parameter: options", "A pooler"],
  ["28P01", 'password authentication failed for user "team"', "the user and the password"],
  ["ECONNREFUSED", "connect ECONNREFUSED", "Check that PostgreSQL runs"],
])("a database that answers %s, %s is refused with its cause", (code, message, remedy) => {
  expect(unreachable(Object.assign(new Error(message), { code })).message).toContain(remedy);
});
