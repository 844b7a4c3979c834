import { randomBytes } from "node:crypto";
import type { RequestListener } from "node:http";
import { config } from "@/lib/platform/config";

const HEADERS = {
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), geolocation=(), microphone=()",
};

function contentPolicy(nonce: string): string {
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}'`,
    // The graph, the charts and the menus place their parts with style attributes.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export function withSecurityHeaders(app: RequestListener): RequestListener {
  return (request, response) => {
    const policy = contentPolicy(randomBytes(16).toString("base64"));
    // Next takes the nonce for its own inline scripts from this header of the request.
    request.headers["content-security-policy"] = policy;
    response.setHeader("content-security-policy", policy);
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    if (/^https:/i.test(config.publicUrl))
      response.setHeader("strict-transport-security", "max-age=31536000");
    app(request, response);
  };
}
