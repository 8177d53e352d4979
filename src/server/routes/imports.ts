import { z } from "zod";
import { importUpload, type Upload } from "../../app/import/upload.ts";
import { Run } from "../../app/views/shapes/runs.ts";
import { Refusal } from "../../base/refusal.ts";
import { limitedBody } from "../body.ts";
import { invalidRequest, parsed } from "../errors.ts";
import { route } from "../route.ts";

const MAX_UPLOAD_MEGABYTES = 100;

const binary = z.string().meta({ format: "binary" });
const files = z.array(z.file("must be a file"));

async function filesIn(request: Request): Promise<Pick<Upload, "reports" | "attachments">> {
  const { headers } = request;
  const body = limitedBody(request, MAX_UPLOAD_MEGABYTES);
  if (!/^multipart\/form-data/i.test(headers.get("content-type") ?? "")) {
    if (!body || headers.get("content-length") === "0") throw invalidRequest("The body holds no report.");
    return { reports: [{ name: "report.xml", stream: () => body }], attachments: [] };
  }
  const form = await new Response(body, { headers }).formData().catch((error) => {
    throw error instanceof Refusal ? error : invalidRequest("The form cannot be read.");
  });
  const stray = [...form.keys()].find((key) => key !== "report" && key !== "attachment");
  if (stray !== undefined || !form.has("report")) {
    throw invalidRequest("The form takes files as `report` and `attachment`. `commit` and `branch` go in the query.");
  }
  const given = { reports: form.getAll("report"), attachments: form.getAll("attachment") };
  return parsed(z.object({ reports: files, attachments: files }), given);
}

export const IMPORT_ROUTES = {
  importReports: route({
    method: "post",
    path: "/imports",
    role: "developer",
    status: 201,
    summary: "Record JUnit reports as one run",
    query: z.object({ commit: z.string().max(255).optional(), branch: z.string().max(255).optional() }),
    upload: {
      "application/xml": binary,
      "multipart/form-data": z.object({ report: z.array(binary), attachment: z.array(binary).optional() }),
    },
    reply: Run,
    handle: async ({ from, query, http }) => importUpload(from, { ...query, ...(await filesIn(http.req.raw)) }),
  }),
};
