import * as z from "zod";
import { CONFIG_FILE } from "./file-name.ts";
import { modelSchema, price } from "./model-schema.ts";
import { patterns, suiteSchema, texts, word } from "./suite-schema.ts";
import { cronProblem, isTimeZone } from "./timing.ts";

const contract = z.strictObject({
  frozen: patterns.default([]).describe("Paths to freeze, on top of what the runners imply."),
  open: patterns.default([]).describe("Paths that look like tests or test data, but are source."),
  holdout: patterns.default([]).describe("Test files that the judge runs and no fixer sees."),
  pins: texts.default([]).describe("Facts that a fixer is reminded of every few turns."),
});

const ruleSetting = z.union([
  z.enum(["on", "off"]),
  z.boolean().transform((on): "on" | "off" => (on ? "on" : "off")),
  z.strictObject({ exempt: patterns.describe("Paths that the rule leaves alone.") }),
]);

const fix = z.strictObject({
  maxBudgetUsd: z.number().nonnegative().max(1_000_000).default(50).describe("The most that one session spends."),
  maxTurnsPerIssue: z.int().positive().default(50).describe("Model calls before an issue is left unfixed."),
  maxParallelWorkers: z.int().positive().max(64).default(3).describe("Issues that the model works on at once."),
  skipAfterConsecutiveUnfixed: z
    .int()
    .positive()
    .default(2)
    .describe("Sessions that leave a test unfixed before it is passed over."),
  temperature: z.number().min(0).max(2).optional().describe("The provider's own default, unless set."),
  seed: z
    .int()
    .nonnegative()
    .max(2 ** 30)
    .optional()
    .describe("Sent where the provider takes one."),
  samples: z.int().positive().max(32).default(1).describe("Independent attempts to vote among."),
  vote: z.enum(["patch", "plan"]).default("patch").describe("Vote on whole attempts, or only on diagnoses."),
  pinEveryTurns: z.int().positive().default(4).describe("How often the pins come back."),
  samplesPerFunction: z.int().positive().default(4).describe("Answers drawn from a model without tools."),
  warmRunner: z.boolean().default(true).describe("Start Vitest or pytest for the next check while the model thinks."),
  secondReader: z
    .boolean()
    .optional()
    .describe("Have each patch read again before it is applied. On for a model with tools and the known clients."),
  rulesSeconds: z.number().positive().optional().describe("The `rules` fixer's time box for a session."),
});

const heal = z.strictObject({
  maxTokensPerTask: z.int().positive().default(200_000).describe("The tokens that one proposal may take."),
  maxAttemptsPerTest: z.int().positive().default(3).describe("Heals of one test since it last passed."),
  maxAttemptsPerRun: z.int().positive().default(10).describe("Heals that start from one run."),
  maxConcurrentCampaigns: z.int().positive().default(2).describe("Proposals being made at once."),
});

const outside = z.strictObject({
  maxSeconds: z.number().positive().max(86_400).default(1800).describe("How long an outside agent runs on one issue."),
  env: z.array(z.string().min(1)).default([]).describe("More environment variables for it, by name."),
  login: z
    .array(z.string().min(1))
    .default([])
    .describe("More paths, from the home folder, that it may read and write."),
  pricePerMillion: price.optional().describe("Dollars per million tokens, for an agent that reports only tokens."),
});

const reader = z.strictObject({
  by: z.string().min(1).default("model").describe("Who reads outside `fix`: `model`, or an agent as for `--fixer`."),
  maxUsd: z.number().nonnegative().max(1_000_000).default(5).describe("The most that one such reading spends."),
});

/** The installed hooks allow a minute more than this. */
export const MAX_HOOK_SECONDS = 540;

const hookSeconds = z.number().nonnegative().max(MAX_HOOK_SECONDS);

const hooks = z.strictObject({
  maxSeconds: hookSeconds
    .default(60)
    .describe("The longest that one hook runs tests. What does not fit is left for CI."),
  editSeconds: z.number().nonnegative().max(60).default(5).describe("The same after an edit; 0 runs no tests there."),
  pinEveryCalls: z.int().positive().default(4).describe("How often the pins come back."),
  ask: z.boolean().default(true).describe("Let your next prompt in the client answer a review."),
  secondReader: z.boolean().default(false).describe("Have `agent.reader` read the change when the agent stops."),
});

const gateRule = z
  .strictObject({
    reason: z.string().min(1).describe("Shown to the agent, so it should name a way forward."),
    command: z.string().trim().min(1).optional().describe("A program, and words that must all be among its arguments."),
    paths: patterns.optional().describe("Paths that may not be written or removed."),
  })
  .refine(({ command, paths }) => command !== undefined || paths !== undefined, "needs a `command` or `paths`");

const gate = z.strictObject({
  rules: z.record(z.string().min(1), gateRule).default({}).describe("Your own rules for the gate, by id."),
});

const store = z.strictObject({
  keepEvidenceDays: z.int().positive().optional().describe("How long a run's evidence is kept. For good, unless set."),
});

const schedule = z.strictObject({
  cron: z
    .string()
    .superRefine((cron, context) => {
      const message = cronProblem(cron);
      if (message) context.addIssue({ code: "custom", message });
    })
    .describe("When it fires, as in crontab. A sixth field in front gives the seconds."),
  timezone: z.string().refine(isTimeZone, "must be a time zone, such as Europe/Berlin").default("UTC"),
  branch: z.string().min(1).optional().describe("The default branch, unless set."),
  suite: z.string().min(1).optional().describe("Every suite, unless set."),
  args: z.array(word).default([]).describe("More arguments for the runner."),
  autofix: z.boolean().default(false).describe("Start a fix session when the run is red."),
  draftHeals: z
    .enum(["off", "free", "paid"])
    .default("off")
    .describe("Draft heals when the run is red; `paid` also asks the model."),
});

const webUrl = z.url({ protocol: /^https?$/ });

const github = z.strictObject({
  repository: z.string().regex(/^[\w.-]+\/[\w.-]+$/, "must be OWNER/NAME"),
  apiUrl: webUrl.default("https://api.github.com").describe("For GitHub Enterprise Server: https://HOST/api/v3."),
});

const delivery = z.strictObject({
  github: github.optional().describe("Open pull requests there, with the token in GITHUB_TOKEN."),
  dashboardUrl: webUrl.optional().describe("Where people reach the dashboard, for links."),
});

const worker = z.strictObject({
  install: z.string().min(1).optional().describe("Installs the dependencies. Unless set, the lockfile tells how."),
  lockfiles: patterns.default([]).describe("More files on which the installed dependencies depend."),
});

export const configSchema = z.strictObject({
  version: z.literal(1).default(1).describe("The version of this file's format."),
  project: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .optional()
    .describe("The project's name in a team's database. Its first commit, unless set."),
  store: store.prefault({}),
  suites: z
    .record(z.string().min(1), suiteSchema)
    .default({})
    .describe("One runner in one folder, by name. Without any, the suites are detected."),
  contract: contract.prefault({}),
  rules: z
    .record(z.string(), ruleSetting)
    .default({})
    .describe("Rules to switch off or narrow; see `fairgreen rules`."),
  gate: gate.prefault({}),
  hooks: hooks.prefault({}),
  agent: z
    .strictObject({
      enabled: z.boolean().default(true).describe("False turns AI off for the project."),
      visual: z.boolean().default(true).describe("False keeps screenshots from models."),
      model: modelSchema.optional(),
      maxUsdPerDay: z
        .number()
        .nonnegative()
        .max(1_000_000)
        .optional()
        .describe("The most that all AI work spends in one UTC day."),
      fix: fix.prefault({}),
      heal: heal.prefault({}),
      outside: outside.prefault({}),
      reader: reader.prefault({}),
    })
    .prefault({}),
  schedules: z.record(z.string().min(1), schedule).default({}).describe("Runs that `fairgreen serve` starts, by name."),
  delivery: delivery.prefault({}),
  worker: worker.prefault({}),
});

export type Config = z.output<typeof configSchema>;

export function configJsonSchema(): object {
  return { title: CONFIG_FILE, ...z.toJSONSchema(configSchema, { io: "input", target: "draft-7" }) };
}
