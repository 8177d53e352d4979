import { errorCode, messageOf, Refusal } from "../base/refusal.ts";
import { DATABASE_URL } from "./team-mode.ts";

/** What the driver or a pooler says, and what helps. Unlike `psql`, the driver checks the certificate in every TLS mode. */
const REMEDIES: [RegExp, string][] = [
  [
    /ALTNAME/,
    `The server's certificate is for another name. Use that name in ${DATABASE_URL}, or add sslmode=no-verify to encrypt without the check.`,
  ],
  [
    /CERT|UNABLE_TO_VERIFY/,
    `Unlike psql, Fairgreen checks the server's certificate under every sslmode. In ${DATABASE_URL}, name its authority with sslrootcert=FILE, or write sslmode=no-verify to encrypt without the check.`,
  ],
  [
    /does not support SSL/,
    `Unlike psql, Fairgreen never falls back from TLS. Write sslmode=disable in ${DATABASE_URL}.`,
  ],
  [
    /no encryption|SSL (off|required)|connection is insecure/,
    `The server wants TLS. Add sslmode=verify-full to ${DATABASE_URL}.`,
  ],
  [
    /unsupported startup parameter/,
    `A pooler turns that parameter away. Take it out of ${DATABASE_URL} and PGOPTIONS, and set it on the database's role.`,
  ],
  [/28P01|28000|SASL|password/, `Check the user and the password in ${DATABASE_URL}.`],
  [
    /Invalid URL|ENOTFOUND \S+,/,
    `Name one host in ${DATABASE_URL}, and write any special character of the password as %XX.`,
  ],
];

const USUAL_REMEDY = `Check that PostgreSQL runs, and that ${DATABASE_URL} names a database that its user may write to.`;

export function unreachable(error: unknown): Refusal {
  const said = `${errorCode(error)} ${messageOf(error)}`;
  return new Refusal("DATABASE_UNREACHABLE", {
    problem: `The team's database cannot be used: ${messageOf(error) || errorCode(error)}.`,
    remedy: REMEDIES.find(([sign]) => sign.test(said))?.[1] ?? USUAL_REMEDY,
  });
}
