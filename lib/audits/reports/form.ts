import {
  getMultipartBoundary,
  MaxHeaderSizeExceededError,
  MaxPartsExceededError,
  parseMultipart,
} from "@remix-run/multipart-parser";
import { invalid } from "@/lib/model/common/errors";
import { storable, truncate } from "@/lib/model/common/text";
import { MAX_PARTS } from "./limits";
import type { ReportFile } from "./parse";

export function filesOfForm(body: Buffer, contentType: string): ReportFile[] {
  const limits = { maxParts: MAX_PARTS, maxHeaderSize: 8192, maxFileSize: body.length };
  try {
    const parts = parseMultipart(body, { boundary: getMultipartBoundary(contentType) ?? "", ...limits });
    return Array.from(parts, ({ name = "", filename, bytes }) => ({
      label: `The ${filename === undefined ? "part" : "file"} \`${truncate(storable(name), 100)}\``,
      bytes,
    }));
  } catch (error) {
    if (error instanceof MaxPartsExceededError)
      throw invalid(`The body is past the limit of ${MAX_PARTS} parts.`);
    if (error instanceof MaxHeaderSizeExceededError)
      throw invalid("A part of the body is past the header size limit of 8 KB.");
    throw invalid("The body is not valid multipart/form-data. Check its boundary.");
  }
}
