-- A transactional outbox for PostgreSQL 13 or later. outbox.py takes its rows to Hookwell.
--
-- Write an event in the transaction of the change that it tells of, so that both happen or neither does:
--
--   BEGIN;
--   UPDATE orders SET paid = true WHERE id = 1234;
--   INSERT INTO outbox (tenant_id, type, data) VALUES ('default', 'order.paid', '{"order": 1234}');
--   COMMIT;

CREATE TABLE outbox (
  id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- Not the id, which a database that is restored from a backup would give out again.
  idempotency_key uuid NOT NULL DEFAULT gen_random_uuid(),
  tenant_id       text NOT NULL,
  type            text NOT NULL,
  data            json NOT NULL,  -- Unlike jsonb, json keeps the text as it was written, and so do deliveries.
  ordering_key    text,
  occurred_at     timestamptz NOT NULL DEFAULT now(),
  refusal         text            -- Why Hookwell refused it. Correct the row and set this to NULL, to have it sent.
);
CREATE INDEX outbox_waiting ON outbox (id) WHERE refusal IS NULL;
