import { z } from "zod";
import { importUpload } from "../../import/upload.ts";
import { Run } from "../../runs/shapes.ts";
import { post } from "../route.ts";
import { receiveUpload } from "../upload.ts";

const binary = z.string().meta({ format: "binary" });

export const IMPORT_ROUTES = {
  importReports: post("/imports", "developer", {
    status: 201,
    summary: "Record JUnit reports as one run",
    query: z.object({ commit: z.string().max(255).optional(), branch: z.string().max(255).optional() }),
    upload: {
      "application/xml": binary,
      "multipart/form-data": z.object({ report: z.array(binary), attachment: z.array(binary).optional() }),
    },
    reply: Run,
    handle: ({ from, query, http }) => receiveUpload(http.req.raw, (files) => importUpload(from, { ...query, files })),
  }),
};
