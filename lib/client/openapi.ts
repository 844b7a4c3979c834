import type { ApiDocument } from "@/lib/openapi/views";
import { useApi } from "./http";

export type { ApiDocument, Content, JsonSchema, Operation } from "@/lib/openapi/views";

export function useApiDocument() {
  return useApi<ApiDocument>("/openapi.json", {}, { refetchInterval: false });
}
