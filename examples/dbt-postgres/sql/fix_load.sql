UPDATE raw.orders SET billing_id = 'B-' || id, loaded_at = now() WHERE billing_id IS NULL;
