ALTER TABLE lineage_chunks ADD COLUMN topics integer[];

ALTER TABLE lineage_pending
  ADD COLUMN names_branch boolean NOT NULL DEFAULT false,
  ADD COLUMN awaited_at timestamptz(3);

CREATE INDEX lineage_pending_awaited_at_names_branch_chunk_id_idx
  ON lineage_pending (awaited_at, names_branch DESC, chunk_id);
