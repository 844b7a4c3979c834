import { external } from "./external";
import type { StoreKind } from "./kind";
import { lakefs } from "./lakefs";
import { postgres } from "./postgres";

export const STORE_KINDS: Record<string, StoreKind> = { postgres, lakefs, external };
