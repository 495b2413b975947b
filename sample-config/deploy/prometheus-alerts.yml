# Alerts for `sfmirror run --metrics-port 9464`, scraped as the job "sfmirror".
# The times suit a cycle of up to 10 minutes. Raise them for a slower one, or for a --cron with pauses.
groups:
  - name: sfmirror
    rules:
      - alert: SfmirrorDown
        expr: up{job="sfmirror"} == 0 or absent(up{job="sfmirror"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: sfmirror is not running, so no table is kept up to date.

      # An object's own `every` is allowed for. That metric is missing until a cycle has logged in.
      - alert: SfmirrorTableBehind
        expr: (sfmirror_lag_seconds - sfmirror_every_seconds or sfmirror_lag_seconds) > 3600
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.object }} is over an hour late. `sfmirror status` says why."

      - alert: SfmirrorSyncFailing
        expr: increase(sfmirror_failures_total{status="failed"}[45m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.object }} keeps failing. `sfmirror status` has the error."

      # Rejects, failed downloads, failed upkeep and held changes are all problems.
      - alert: SfmirrorProblemOpen
        expr: sfmirror_problems > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.object }} has the problem {{ $labels.kind }}. `sfmirror status` has the remedy."

      - alert: SfmirrorEventsNotArriving
        expr: sfmirror_event_stream{state="listening"} == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.object }} gets no change events, and is only polled. `sfmirror status` says why."

      # With the default apiReserve, syncing stops at 80%.
      - alert: SfmirrorApiCallsLow
        expr: sfmirror_org_api_calls{kind="used"} / ignoring (kind) sfmirror_org_api_calls{kind="limit"} > 0.7
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The org has used over 70% of its daily API calls.
