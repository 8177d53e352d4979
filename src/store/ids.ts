import { type RawBuilder, type SqlBool, sql } from "kysely";
import { validate } from "uuid";
import { Refusal } from "../base/refusal.ts";

export function idMatches(idPart: string, column = "id"): RawBuilder<SqlBool> {
  // No index helps to find a part.
  if (validate(idPart)) return sql`${sql.ref(column)} = ${idPart.toLowerCase()}`;
  const literal = idPart.toLowerCase().replace(/[^0-9a-f-]/g, "?");
  return sql`(${sql.ref(column)} like ${`${literal}%`} or ${sql.ref(column)} like ${`%${literal}`})`;
}

/** The one row that was found for a part of an id. The refusal's code begins with the noun. */
export function onlyMatch<Row>([row, other]: readonly Row[], noun: string, idPart: string, remedy: string): Row {
  if (row && !other) return row;
  throw new Refusal(`${noun.toUpperCase()}_${other ? "AMBIGUOUS" : "NOT_FOUND"}`, {
    problem: other ? `More than one ${noun} matches "${idPart}".` : `There is no ${noun} "${idPart}".`,
    remedy,
  });
}
