import { z } from "zod";
import { ExternalConfig, externalDriver } from "./external/driver";
import { IcebergConfig } from "./iceberg/config";
import { icebergDriver } from "./iceberg/driver";
import { LakefsConfig } from "./lakefs/config";
import { lakefsDriver } from "./lakefs/driver";
import { NessieConfig } from "./nessie/config";
import { nessieDriver } from "./nessie/driver";
import { PostgresConfig } from "./postgres/config";
import { postgresDriver } from "./postgres/driver";
import type { Driver } from "./store";

export const StoreConfig = z.discriminatedUnion("kind", [
  PostgresConfig,
  LakefsConfig,
  IcebergConfig,
  NessieConfig,
  ExternalConfig,
]);
export type StoreConfig = z.output<typeof StoreConfig>;

const DRIVERS: { [Kind in StoreConfig["kind"]]: Driver<Extract<StoreConfig, { kind: Kind }>> } = {
  postgres: postgresDriver,
  lakefs: lakefsDriver,
  iceberg: icebergDriver,
  nessie: nessieDriver,
  external: externalDriver,
};

export function driverFor(config: StoreConfig): Driver<StoreConfig> {
  return DRIVERS[config.kind];
}
