/**
 * How long to wait after a reply with this `Retry-After`, in seconds or as a date. Up to half as much again is
 * added by chance, so that callers who were turned away together do not come back together.
 */
export function retryPauseMs(header: string | null | undefined): number {
  const asked = /^\d+$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - Date.now();
  return asked > 0 ? asked * (1 + Math.random() / 2) : 0;
}
