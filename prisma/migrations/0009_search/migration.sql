-- Search ignores letter case, accents and width. ICU knows the cases of every script, whatever the
-- database's locale; a Postgres that was built without it falls back on that locale.
DO $do$
BEGIN
  EXECUTE format($create$
    CREATE FUNCTION search_fold(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $body$
      SELECT CASE WHEN octet_length(name) = length(name) THEN upper(name COLLATE "C")
        ELSE upper(lower(regexp_replace(normalize(name, NFKD), '[\u0300-\u036f]', '', 'g') COLLATE %s)) COLLATE "C" END
    $body$
  $create$, coalesce(to_regcollation('"und-x-icu"')::text, '"default"'));
END $do$;

-- Folded once, when a name is first stored. An index for parts of names would need an extension.
ALTER TABLE lineage_nodes ADD folded text COLLATE "C" GENERATED ALWAYS AS (search_fold(name)) STORED;
ALTER TABLE lineage_columns ADD folded text COLLATE "C" GENERATED ALWAYS AS (search_fold(name)) STORED;

CREATE INDEX lineage_schema_holders ON lineage_node_facets (facet_id) WHERE name = 'schema';
CREATE INDEX lineage_tag_holders ON lineage_node_facets (node_id) WHERE name = 'tags';
