import { invalid } from "@/lib/platform/errors";
import { MEGABYTE, readBody } from "@/lib/platform/http";
import { storable, truncate } from "@/lib/platform/text";
import type { Report } from "../results";
import { MAX_REPORT_MEGABYTES, parseReport, type ReportFile } from "./parse";

const MAX_PARTS = 8;

async function filesOfForm(body: Buffer, contentType: string): Promise<ReportFile[]> {
  const form = await new Response(body as BodyInit, { headers: { "content-type": contentType } })
    .formData()
    .catch(() => {
      throw invalid("The body is not valid multipart/form-data. Check its boundary.");
    });
  const parts: [string, FormDataEntryValue][] = [...form];
  if (parts.length > MAX_PARTS) throw invalid(`The body is past the limit of ${MAX_PARTS} parts.`);
  return Promise.all(
    parts.map(async ([name, value]) => ({
      label: `The ${typeof value === "string" ? "part" : "file"} \`${truncate(storable(name), 100)}\``,
      bytes: typeof value === "string" ? Buffer.from(value) : new Uint8Array(await value.arrayBuffer()),
    })),
  );
}

/** Reads a tool's result file from a request: as the whole body, or in a form with its companions. */
export async function readReport(request: Request): Promise<Report> {
  const body = await readBody(request, MAX_REPORT_MEGABYTES * MEGABYTE);
  const contentType = request.headers.get("content-type") ?? "";
  const isForm = /^multipart\/form-data/i.test(contentType);
  return parseReport(isForm ? await filesOfForm(body, contentType) : [{ label: "The body", bytes: body }]);
}
