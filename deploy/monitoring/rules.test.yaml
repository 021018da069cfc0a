# Each rule is quiet at first, and fires once its fault has lasted.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - series: up{job="hookwell",instance="a"}
        values: 1x9 0 1x9 0x9
    alert_rule_test:
      - { alertname: HookwellDown, eval_time: 15m, exp_alerts: [] }
      - alertname: HookwellDown
        eval_time: 28m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: page }
            exp_annotations:
              summary: Hookwell does not answer. Publishers must keep their events until it does.

  - interval: 1m
    input_series:
      - series: hookwell_storage_failing{job="hookwell",instance="a"}
        values: 0x9 1x9
    alert_rule_test:
      - { alertname: HookwellStorageFailing, eval_time: 9m, exp_alerts: [] }
      - alertname: HookwellStorageFailing
        eval_time: 12m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: page }
            exp_annotations:
              summary: Hookwell cannot write, and accepts and sends nothing. Free or add disk space.

  - interval: 1m
    input_series:
      - series: hookwell_publishes_refused_total{job="hookwell",instance="a",reason="overloaded"}
        values: 0x4 5x19 5+5x20
    alert_rule_test:
      - { alertname: HookwellRefusesPublishes, eval_time: 20m, exp_alerts: [] }
      - alertname: HookwellRefusesPublishes
        eval_time: 40m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: page }
            exp_annotations:
              summary: Valid events are being refused. See which budget is used up, and the time that commits take.

  - interval: 1m
    input_series:
      - series: hookwell_disk_available_bytes{job="hookwell",instance="a"}
        values: 50e9x360 50e9-1e8x360
    alert_rule_test:
      - { alertname: HookwellDiskFilling, eval_time: 6h, exp_alerts: [] }
      - alertname: HookwellDiskFilling
        eval_time: 11h
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: page }
            exp_annotations:
              summary: The disk has under 1 GiB left, or will be full within a day. Add space, or lower --retention-days.

  - interval: 1m
    input_series:
      - series: hookwell_replica_lag_seconds{job="hookwell",instance="a"}
        values: 1x9 1+60x20
    alert_rule_test:
      - { alertname: HookwellReplicaLagging, eval_time: 9m, exp_alerts: [] }
      - alertname: HookwellReplicaLagging
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: page }
            exp_annotations:
              summary: The replica is behind, and losing the disk now would lose events. Check the bucket and its credentials.

  - interval: 1m
    input_series:
      - series: hookwell_expired_unsent_deliveries{job="hookwell",instance="a"}
        values: 7x69 9x9
    alert_rule_test:
      - { alertname: HookwellDeliveriesExpired, eval_time: 65m, exp_alerts: [] }
      - alertname: HookwellDeliveriesExpired
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: ticket }
            exp_annotations:
              summary: Retention removed events that an endpoint never got. The log names the endpoint.

  - interval: 1m
    input_series:
      - series: hookwell_publishes_refused_total{job="hookwell",instance="a",reason="schema_violation"}
        values: 0x4 1x55 1+1x60
    alert_rule_test:
      - { alertname: HookwellPublishesRejected, eval_time: 45m, exp_alerts: [] }
      - alertname: HookwellPublishesRejected
        eval_time: 100m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: ticket, reason: schema_violation }
            exp_annotations:
              summary: A publisher keeps sending what Hookwell cannot accept. The log has each refusal.

  - interval: 1m
    input_series:
      - series: hookwell_commit_duration_seconds_bucket{job="hookwell",instance="a",le="0.128"}
        values: 0+60x20 1200x30
      - series: hookwell_commit_duration_seconds_bucket{job="hookwell",instance="a",le="0.512"}
        values: 0+60x50
      - series: hookwell_commit_duration_seconds_bucket{job="hookwell",instance="a",le="+Inf"}
        values: 0+60x50
    alert_rule_test:
      - { alertname: HookwellCommitsSlow, eval_time: 19m, exp_alerts: [] }
      - alertname: HookwellCommitsSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: ticket }
            exp_annotations:
              summary: The disk syncs slowly, and every publish waits for it.

  - interval: 1m
    input_series:
      - series: hookwell_writer_queue_changes{job="hookwell",instance="a"}
        values: 900 3x9 900x9
    alert_rule_test:
      - { alertname: HookwellWriterBehind, eval_time: 9m, exp_alerts: [] }
      - alertname: HookwellWriterBehind
        eval_time: 18m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: ticket }
            exp_annotations:
              summary: Changes queue for the writer. Publish in batches, or use a faster disk.

  - interval: 1m
    input_series:
      - series: hookwell_wal_size_bytes{job="hookwell",instance="a"}
        values: 16e6x19 2e9x19
    alert_rule_test:
      - { alertname: HookwellWalGrowing, eval_time: 19m, exp_alerts: [] }
      - alertname: HookwellWalGrowing
        eval_time: 38m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: ticket }
            exp_annotations:
              summary: A long read, such as a backup, keeps the WAL from being emptied.

  - interval: 1m
    input_series:
      - series: hookwell_oldest_due_delivery_age_seconds{job="hookwell",instance="a"}
        values: 0+60x40
    alert_rule_test:
      - { alertname: HookwellDeliveriesLate, eval_time: 20m, exp_alerts: [] }
      - alertname: HookwellDeliveriesLate
        eval_time: 35m
        exp_alerts:
          - exp_labels: { job: hookwell, instance: a, severity: ticket }
            exp_annotations:
              summary: An active endpoint is far behind. Its receiver may be slow or throttled; the console's overview shows which.
