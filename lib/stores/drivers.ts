import { z } from "zod";
import { ExternalConfig, externalDriver } from "./external/driver";
import { PostgresConfig } from "./postgres/config";
import { postgresDriver } from "./postgres/driver";
import type { Driver } from "./store";

export const StoreConfig = z.discriminatedUnion("kind", [PostgresConfig, ExternalConfig]);
export type StoreConfig = z.output<typeof StoreConfig>;

const DRIVERS: { [Kind in StoreConfig["kind"]]: Driver<Extract<StoreConfig, { kind: Kind }>> } = {
  postgres: postgresDriver,
  external: externalDriver,
};

export function driverFor(config: StoreConfig): Driver<StoreConfig> {
  return DRIVERS[config.kind];
}
