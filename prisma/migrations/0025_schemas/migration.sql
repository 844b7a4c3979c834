-- `schemas` are those besides the target, so every row that exists is right as it is.
ALTER TABLE pipelines ADD schemas text[] NOT NULL DEFAULT '{}';
ALTER TABLE publishes ADD schemas text[] NOT NULL DEFAULT '{}', ADD branches jsonb NOT NULL DEFAULT '{}';
ALTER TABLE operations ADD schemas text[] NOT NULL DEFAULT '{}';
CREATE INDEX publishes_of_several_schemas ON publishes (store, live_seq) WHERE schemas <> '{}';
CREATE INDEX operations_of_several_schemas ON operations (store, seq) WHERE schemas <> '{}';

-- The schema and the name of the table that has this id under a target and its further schemas.
CREATE FUNCTION table_of(target text, schemas text[], id text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN strpos(id, '.') > 0 AND split_part(id, '.', 1) = ANY(schemas)
    THEN ARRAY[split_part(id, '.', 1), substr(id, strpos(id, '.') + 1)] ELSE ARRAY[target, id] END
$$;

-- The id that a table has there. NULL if it can have none.
CREATE FUNCTION table_id(target text, schemas text[], its_schema text, its_name text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN its_schema = ANY(schemas) THEN its_schema || '.' || its_name
    WHEN table_of(target, schemas, its_name) = ARRAY[its_schema, its_name] THEN its_name END
$$;

-- Its key allows one unsettled operation for each schema.
CREATE TABLE held_schemas (
  store        text NOT NULL,
  schema       text NOT NULL,
  operation_id text NOT NULL REFERENCES operations ON DELETE CASCADE,
  PRIMARY KEY (store, schema)
);
INSERT INTO held_schemas SELECT store, target, id FROM operations WHERE state IN ('started', 'unknown');

CREATE FUNCTION hold_schemas() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM held_schemas WHERE operation_id = NEW.id;
  IF NEW.state IN ('started', 'unknown') THEN
    INSERT INTO held_schemas SELECT NEW.store, unnest(array_prepend(NEW.target, NEW.schemas)), NEW.id;
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER hold_schemas AFTER INSERT OR UPDATE OF state ON operations FOR EACH ROW EXECUTE FUNCTION hold_schemas();
