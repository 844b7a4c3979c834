ALTER TABLE "operations" ADD COLUMN "waiting_since" TIMESTAMPTZ(3);
