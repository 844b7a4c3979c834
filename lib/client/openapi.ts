import type { ApiDocument } from "@/lib/model/api/document";
import { useApi } from "./http";

export type { ApiDocument, Content, JsonSchema, Operation } from "@/lib/model/api/document";

export function useApiDocument() {
  return useApi<ApiDocument>("/openapi.json", {}, { refetchInterval: false });
}
