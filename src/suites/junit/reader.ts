import fs from "node:fs";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { messageOf } from "../../base/refusal.ts";
import { type ReportedCase, standIn } from "../adapter.ts";
import { MAX_TEXT } from "../events.ts";
import { type Complaint, errorOf } from "./failure.ts";

const MAX_REPORT_MEGABYTES = 1024;
/** One text or attribute, which the parser has to hold whole. */
const MAX_RUN_MEGACHARACTERS = 64;
const MAX_DEPTH = 100;

/** Colour codes, raw or as `&#27;`, are not valid XML, and many reports hold them. */
const HARMLESS = /disallowed character\.|malformed character entity/;
const SKIPPED_STATUS = /^(disabled|skip(ped)?|notrun|ignored|pending)$/i;
const FAILED_STATUS = /^(fail(ed|ure)?|error(ed)?)$/i;

/** Cases may have been called back before a report turns out to be unreadable. */
export type JunitOutcome = { kind: "read"; cases: number } | { kind: "unreadable"; problem: string };

type Attributes = Record<string, string | undefined>;

interface OpenCase {
  attributes: Attributes;
  complaint?: Complaint;
  skipped?: Attributes;
  flaky?: boolean;
}

function statusOf({ attributes: { status = "" }, complaint, skipped }: OpenCase): ReportedCase["status"] {
  // node:test writes a todo that fails with both children.
  if (skipped?.type === "todo") return "skipped";
  if (complaint || FAILED_STATUS.test(status)) return "failed";
  return skipped || SKIPPED_STATUS.test(status) ? "skipped" : "passed";
}

/** Counts elements and never trusts a header's totals, which are often wrong. */
class JunitDocument {
  readonly parser = new SaxesParser();
  cases = 0;
  /** Where the last tag was, in characters. */
  lastTagAt = 0;
  private readonly onCase: (found: ReportedCase) => void;
  private readonly suites: Attributes[] = [];
  private depth = 0;
  private open: OpenCase | null = null;
  private suiteComplaint: Complaint | undefined;
  private headerClaimsFailure = false;
  private sawFailure = false;

  constructor(onCase: (found: ReportedCase) => void) {
    this.onCase = onCase;
    this.parser.on("opentag", (tag) => this.enter(tag));
    this.parser.on("closetag", (tag) => this.leave(tag));
    this.parser.on("error", (error) => {
      if (!HARMLESS.test(error.message)) throw new Error(`it is cut short or is not XML (${error.message})`);
    });
  }

  /** A failure that no case shows must still keep the report from being green. */
  end(): void {
    this.parser.close();
    if (this.sawFailure) return;
    if (this.suiteComplaint) this.onCase(standIn(null, errorOf(this.suiteComplaint)));
    else if (this.headerClaimsFailure) throw new Error("its totals count a failure that none of its cases shows");
  }

  private enter({ name, attributes }: SaxesTagPlain): void {
    this.lastTagAt = this.parser.position;
    if (++this.depth > MAX_DEPTH) throw new Error(`it nests over ${MAX_DEPTH} deep`);
    if (name === "testsuite" || name === "testsuites") {
      this.headerClaimsFailure ||= Number(attributes.failures) > 0 || Number(attributes.errors) > 0;
      if (name === "testsuite") this.suites.push(attributes);
    } else if (name === "testcase") {
      if (this.open) throw new Error("it has a testcase inside a testcase");
      this.open = { attributes };
    } else if (name === "failure" || name === "error") {
      this.listenTo({ element: name, attributes, text: "" });
    } else if (this.open && name === "skipped") {
      this.open.skipped = attributes;
    } else if (this.open && (name === "flakyFailure" || name === "flakyError")) {
      this.open.flaky = true;
    }
  }

  /** Text is only collected here, so that logs of any size pass through without being kept. */
  private listenTo(complaint: Complaint): void {
    const earlier = this.open?.complaint;
    if (!this.open) this.suiteComplaint ??= complaint;
    else if (!earlier?.attributes.message && !earlier?.text.trim()) this.open.complaint = complaint;
    const collect = (text: string): void => {
      complaint.text += text.slice(0, MAX_TEXT - complaint.text.length);
    };
    this.parser.on("text", collect);
    this.parser.on("cdata", collect);
  }

  private leave({ name }: SaxesTagPlain): void {
    this.lastTagAt = this.parser.position;
    this.depth--;
    this.parser.off("text");
    this.parser.off("cdata");
    if (name === "testsuite") this.suites.pop();
    if (name !== "testcase" || !this.open) return;
    const { attributes, complaint, flaky } = this.open;
    const titles = [...this.suites.map((suite) => suite.name), attributes.classname, attributes.name];
    const status = statusOf(this.open);
    this.sawFailure ||= status === "failed" || complaint !== undefined || flaky === true;
    this.cases++;
    this.open = null;
    this.onCase({
      file: attributes.file || this.suites.findLast((suite) => suite.file)?.file || null,
      name: titles.filter((title, index) => title && title !== titles[index - 1]).join(" > ") || "(unnamed)",
      status,
      // A comma is a decimal point to some tools and marks thousands for others. No verdict rests on it.
      durationMs: Number(attributes.time) * 1000 || 0,
      flaky,
      error: complaint && errorOf(complaint),
    });
  }
}

/** XML in UTF-16 has to begin with a byte order mark. */
const ENCODING_BY_MARK: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/**
 * Streams one JUnit report of any dialect, and calls back for each `testcase`. If a suite failed and none of the cases
 * did, a stand-in follows them. Pass the cases through `normalizeCases` for ids and paths.
 */
export async function readJunit(file: string, onCase: (found: ReportedCase) => void): Promise<JunitOutcome> {
  const document = new JunitDocument(onCase);
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_REPORT_MEGABYTES * 2 ** 20) throw new Error(`it is over ${MAX_REPORT_MEGABYTES} MB`);
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    let characters = 0;
    for await (const chunk of fs.createReadStream(file) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(ENCODING_BY_MARK[chunk.toString("hex", 0, 2)]);
      const text = decoder.decode(chunk, { stream: true });
      document.parser.write(text);
      characters += text.length;
      if (characters - document.lastTagAt > MAX_RUN_MEGACHARACTERS * 1e6) {
        throw new Error(`it has a text of over ${MAX_RUN_MEGACHARACTERS} million characters`);
      }
    }
    document.end();
    return { kind: "read", cases: document.cases };
  } catch (error) {
    return { kind: "unreadable", problem: messageOf(error) };
  }
}
