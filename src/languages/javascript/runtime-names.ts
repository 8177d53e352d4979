/** The property of `process` through which rewritten JavaScript reaches the runtime. Jest copies it into its sandbox. */
export const RUNTIME_PROPERTY = "fairgreenNarrowness";

/** Begins the ordinary name that a `#private` member is given, so that its object can be copied. */
export const PRIVATE_PREFIX = "$private$";

/** The same as `RUNTIME_PROPERTY`, for the free fixer's sieve. */
export const SIEVE_PROPERTY = "fairgreenSieve";
