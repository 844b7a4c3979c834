ALTER TABLE stores ADD site text NOT NULL DEFAULT '';
ALTER TABLE publishes ADD site text NOT NULL DEFAULT '';
ALTER TABLE publish_tables ADD sql_after text;
ALTER TABLE watermark_changes ADD store text, ADD site text NOT NULL DEFAULT '', ADD target text;

-- A change belongs to the target of its publish. One that a person made belongs to the pipeline's at that time.
UPDATE watermark_changes c SET store = p.store, target = p.target FROM publishes p WHERE p.id = c.publish_id;
UPDATE watermark_changes c SET (store, target) = (
  SELECT coalesce(definition ->> 'store', ''), coalesce(definition ->> 'target', '')
  FROM pipeline_revisions r WHERE r.pipeline = c.pipeline
  ORDER BY CASE WHEN r.created_at <= c.at THEN r.revision END DESC NULLS LAST, r.revision LIMIT 1)
WHERE store IS NULL;

ALTER TABLE watermark_changes ALTER store SET NOT NULL, ALTER target SET NOT NULL;
