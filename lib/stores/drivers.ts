import { z } from "zod";
import { PostgresConfig } from "./postgres/config";
import { postgresDriver } from "./postgres/driver";
import type { Driver } from "./store";

export const StoreConfig = z.discriminatedUnion("kind", [PostgresConfig]);
export type StoreConfig = z.output<typeof StoreConfig>;

const DRIVERS: { [Kind in StoreConfig["kind"]]: Driver<Extract<StoreConfig, { kind: Kind }>> } = {
  postgres: postgresDriver,
};

export function driverFor(config: StoreConfig): Driver<StoreConfig> {
  return DRIVERS[config.kind];
}
