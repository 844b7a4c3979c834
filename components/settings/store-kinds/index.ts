import { external } from "./external";
import type { StoreKind } from "./kind";
import { postgres } from "./postgres";

export const STORE_KINDS: Record<string, StoreKind> = { postgres, external };
