const MESSAGE = "'The audit log is append-only.'";

/** The database itself refuses to change an entry of the audit log. */
export const APPEND_ONLY_AUDIT = {
  sqlite: ["update", "delete"].map(
    (action) => `create trigger audit_${action} before ${action} on audit begin select raise(abort, ${MESSAGE}); end`,
  ),
  postgres: [
    `create function refuse_audit_change() returns trigger language plpgsql as $$ begin raise exception ${MESSAGE}; end $$`,
    "create trigger audit_change before update or delete or truncate on audit execute function refuse_audit_change()",
  ],
};
