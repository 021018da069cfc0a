# Prometheus alert rules, for a scrape job named `hookwell`. Test them with `promtool test rules rules.test.yaml`.
groups:
  - name: hookwell
    rules:
      - alert: HookwellDown
        expr: up{job="hookwell"} == 0 or absent(up{job="hookwell"})
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Hookwell does not answer. Publishers must keep their events until it does.

      - alert: HookwellStorageFailing
        expr: hookwell_storage_failing == 1
        for: 1m
        labels: { severity: page }
        annotations:
          summary: Hookwell cannot write, and accepts and sends nothing. Free or add disk space.

      - alert: HookwellRefusesPublishes
        expr: sum by (job, instance) (rate(hookwell_publishes_refused_total{reason=~"overloaded|internal"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: Valid events are being refused. See which budget is used up, and the time that commits take.

      - alert: HookwellDiskFilling
        expr: predict_linear(hookwell_disk_available_bytes[6h], 24 * 3600) < 0 or hookwell_disk_available_bytes < 2^30
        for: 30m
        labels: { severity: page }
        annotations:
          summary: The disk has under 1 GiB left, or will be full within a day. Add space, or lower --retention-days.

      - alert: HookwellReplicaLagging
        expr: hookwell_replica_lag_seconds > 60
        for: 5m
        labels: { severity: page }
        annotations:
          summary: The replica is behind, and losing the disk now would lose events. Check the bucket and its credentials.

      - alert: HookwellDeliveriesExpired
        expr: delta(hookwell_expired_unsent_deliveries[1h]) > 0
        labels: { severity: ticket }
        annotations:
          summary: Retention removed events that an endpoint never got. The log names the endpoint.

      - alert: HookwellPublishesRejected
        expr: sum by (job, instance, reason) (rate(hookwell_publishes_refused_total{reason!~"overloaded|internal|storage_failing"}[15m])) > 0
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: A publisher keeps sending what Hookwell cannot accept. The log has each refusal.

      - alert: HookwellCommitsSlow
        expr: histogram_quantile(0.99, rate(hookwell_commit_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: The disk syncs slowly, and every publish waits for it.

      - alert: HookwellWriterBehind
        expr: hookwell_writer_queue_changes > 500
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: Changes queue for the writer. Publish in batches, or use a faster disk.

      - alert: HookwellWalGrowing
        expr: hookwell_wal_size_bytes > 2^30
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: A long read, such as a backup, keeps the WAL from being emptied.

      - alert: HookwellDeliveriesLate
        expr: hookwell_oldest_due_delivery_age_seconds > 900
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: An active endpoint is far behind. Its receiver may be slow or throttled; the console's overview shows which.
