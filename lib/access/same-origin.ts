import { AppError } from "@/lib/model/common/errors";
import { config } from "@/lib/platform/config";

const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];

function isSameOrigin(headers: Headers): boolean {
  // `same-site` is not enough: another port on this host is the same site, and is sent our cookie.
  const site = headers.get("sec-fetch-site");
  if (site) return site === "same-origin" || site === "none";

  // Over plain HTTP to another machine a browser sends only Origin. Without either, it is no browser.
  const origin = headers.get("origin");
  if (!origin) return true;
  if (!URL.canParse(origin)) return false;
  return origin === new URL(config.publicUrl).origin || new URL(origin).host === headers.get("host");
}

/** Refuses a change that a page of another origin made a browser ask for. */
export function requireSameOrigin({ method, headers }: Request): void {
  if (SAFE_METHODS.includes(method) || isSameOrigin(headers)) return;
  throw new AppError(
    403,
    "cross_origin",
    "This request came from another site. Behind a proxy, set TIDEGATE_PUBLIC_URL to the address in the browser.",
  );
}
