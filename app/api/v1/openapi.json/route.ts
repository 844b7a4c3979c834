/// <reference types="next/types/global" />
import { z } from "zod";
import { route } from "@/lib/access/route";
import type { ApiDocument } from "@/lib/model/api/document";
import { describeApi } from "@/lib/server/openapi/document";

type Loaders = Record<string, () => Promise<Record<string, unknown>>>;

async function load(loaders: Loaders) {
  const entries = Object.entries(loaders).map(async ([file, read]) => {
    return [file.replace(/^\/app|\/route\.ts$/g, ""), await read()] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

export const GET = route(
  { summary: "Describe this API, as OpenAPI 3.1", role: "viewer", token: "any", returns: z.looseObject({}) },
  async (): Promise<ApiDocument> => {
    const routes = await load(import.meta.glob(["/app/api/health/route.ts", "/app/api/v1/**/route.ts"]));
    const views = await load(import.meta.glob(["/lib/model/*/*.ts", "!**/*.test.ts"]));
    return describeApi({ ...routes, "/api/v1/openapi.json": { GET } }, Object.values(views));
  },
);
