import { invalid } from "@/lib/model/common/errors";
import { storable, truncate } from "@/lib/model/common/text";
import { MAX_PARTS } from "./limits";
import type { ReportFile } from "./parse";

const MAX_HEADER_BYTES = 8192;

const damaged = () => invalid("The body is not valid multipart/form-data. Check its boundary.");

function fileOf(part: Buffer): ReportFile {
  const end = part.subarray(0, MAX_HEADER_BYTES).indexOf("\r\n\r\n");
  if (end < 0 && part.length > MAX_HEADER_BYTES)
    throw invalid("A part of the body is past the header size limit of 8 KB.");
  const headers = part.toString("utf8", 0, Math.max(end, 0));
  const [, name] = /^content-disposition:.*?;\s*name="?([^";\r]*)/im.exec(headers) ?? [];
  if (name === undefined) throw damaged();
  const kind = /;\s*filename\*?=/i.test(headers) ? "file" : "part";
  return { label: `The ${kind} \`${truncate(storable(name), 100)}\``, bytes: part.subarray(end + 4) };
}

/** The parts of a form, as views of `body`. `Response.formData` copies each, and reads any number of them. */
export function filesOfForm(body: Buffer, contentType: string): ReportFile[] {
  const [, quoted, bare] = /;\s*boundary=(?:"([^"]{1,70})"|([^\s";]{1,70}))/i.exec(contentType) ?? [];
  const opening = `--${quoted ?? bare}`;
  const first = quoted || bare ? body.indexOf(opening) : -1;
  if (first < 0) throw damaged();

  const files: ReportFile[] = [];
  let start = first + Buffer.byteLength(opening);
  while (body.toString("latin1", start, start + 2) !== "--") {
    if (files.length === MAX_PARTS) throw invalid(`The body is past the limit of ${MAX_PARTS} parts.`);
    const end = body.indexOf(`\r\n${opening}`, start);
    if (end < 0) throw damaged();
    files.push(fileOf(body.subarray(start, end)));
    start = end + 2 + Buffer.byteLength(opening);
  }
  return files;
}
