import { getMultipartBoundary, MultipartParser, type MultipartPart } from "@remix-run/multipart-parser";
import type { UploadedFile } from "../app/import/upload.ts";
import { messageOf, Refusal } from "../base/refusal.ts";
import { limitedBody } from "./body.ts";
import { invalidRequest } from "./errors.ts";

const MAX_UPLOAD_MEGABYTES = 100;

/** The body's size and the number of files have limits of their own, with refusals that name them. */
const NO_LIMITS = { maxFileSize: Infinity, maxTotalSize: Infinity, maxParts: Infinity };

const FIELDS = "The form takes files as `report` and `attachment`. `commit` and `branch` go in the query.";

/** curl and browsers send `\` as it is, and `"` as %22. The library would drop each `\` of a Windows path. */
function fileNameOf(part: MultipartPart): string | undefined {
  const quoted = /;\s*filename="([^"]*)"\s*$/.exec(part.headers["content-disposition"] ?? "")?.[1];
  return quoted?.replaceAll("%22", '"') ?? part.filename;
}

function fileIn(part: MultipartPart): UploadedFile {
  const { name: kind, content } = part;
  const name = fileNameOf(part);
  if (name === undefined || (kind !== "report" && kind !== "attachment")) throw invalidRequest(FIELDS);
  return { kind, name, content };
}

/** One file at a time is in memory. Node's own `formData()` holds the whole form several times over. */
async function* filesInForm(body: AsyncIterable<Uint8Array>, type: string): AsyncGenerator<UploadedFile> {
  let hasReport = false;
  try {
    const parser = new MultipartParser(getMultipartBoundary(type) ?? "", NO_LIMITS);
    for await (const chunk of body) {
      for (const part of parser.write(chunk)) {
        hasReport ||= part.name === "report";
        yield fileIn(part);
      }
    }
    parser.finish();
  } catch (error) {
    throw error instanceof Refusal ? error : invalidRequest(`The form cannot be read: ${messageOf(error)}.`);
  }
  if (!hasReport) throw invalidRequest(FIELDS);
}

/** The files of a form, or else the whole body as one report. */
export async function* uploadedFiles(request: Request): AsyncGenerator<UploadedFile> {
  const body = limitedBody(request, MAX_UPLOAD_MEGABYTES);
  const type = request.headers.get("content-type") ?? "";
  if (/^multipart\/form-data/i.test(type)) return yield* filesInForm(body, type);
  if (request.headers.get("content-length") === "0") throw invalidRequest("The body holds no report.");
  yield { kind: "report", name: "report.xml", content: body };
}
