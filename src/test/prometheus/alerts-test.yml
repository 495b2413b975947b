# Run with: promtool test rules src/test/prometheus/alerts-test.yml
rule_files:
  - ../../../sample-config/deploy/prometheus-alerts.yml
evaluation_interval: 1m

tests:
  - name: a process that stops answering
    interval: 1m
    input_series:
      - {series: 'up{job="sfmirror"}', values: 1+0x10 0+0x10}
    alert_rule_test:
      - {eval_time: 13m, alertname: SfmirrorDown}
      - eval_time: 17m
        alertname: SfmirrorDown
        exp_alerts:
          - exp_labels: {job: sfmirror, severity: critical}
            exp_annotations: {summary: "sfmirror is not running, so no table is kept up to date."}

  - name: a job that is not scraped at all
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1+0x10}
    alert_rule_test:
      - eval_time: 6m
        alertname: SfmirrorDown
        exp_alerts:
          - exp_labels: {job: sfmirror, severity: critical}
            exp_annotations: {summary: "sfmirror is not running, so no table is kept up to date."}

  - name: lag, with and without an interval of its own
    interval: 1m
    input_series:
      - {series: 'sfmirror_lag_seconds{object="Account"}', values: 0+60x90}
      - {series: 'sfmirror_every_seconds{object="Account"}', values: 0+0x90}
      - {series: 'sfmirror_lag_seconds{object="User"}', values: 0+60x90}
      - {series: 'sfmirror_every_seconds{object="User"}', values: 21600+0x90}
      - {series: 'sfmirror_lag_seconds{object="Lead"}', values: 0+60x90}
    alert_rule_test:
      - {eval_time: 60m, alertname: SfmirrorTableBehind}
      - eval_time: 70m
        alertname: SfmirrorTableBehind
        exp_alerts:
          - exp_labels: {object: Account, severity: critical}
            exp_annotations: {summary: "Account is over an hour late. `sfmirror status` says why."}
          - exp_labels: {object: Lead, severity: critical}
            exp_annotations: {summary: "Lead is over an hour late. `sfmirror status` says why."}

  - name: repeated failures, but not one alone or postponed runs
    interval: 5m
    input_series:
      - {series: 'sfmirror_failures_total{object="Account",status="failed"}', values: 0+1x9}
      - {series: 'sfmirror_failures_total{object="User",status="failed"}', values: 0 0 1+0x7}
      - {series: 'sfmirror_failures_total{object="Lead",status="postponed"}', values: 0+1x9}
    alert_rule_test:
      - eval_time: 40m
        alertname: SfmirrorSyncFailing
        exp_alerts:
          - exp_labels: {object: Account, status: failed, severity: warning}
            exp_annotations: {summary: "Account keeps failing. `sfmirror status` has the error."}

  - name: a problem that stays, but not one that closes by itself
    interval: 1m
    input_series:
      - {series: 'sfmirror_problems{object="Account",kind="rejected-rows"}', values: 1+0x40}
      - {series: 'sfmirror_problems{object="User",kind="short-read"}', values: 1+0x10 stale}
    alert_rule_test:
      - eval_time: 35m
        alertname: SfmirrorProblemOpen
        exp_alerts:
          - exp_labels: {object: Account, kind: rejected-rows, severity: warning}
            exp_annotations: {summary: "Account has the problem rejected-rows. `sfmirror status` has the remedy."}

  - name: a stream that is lost for a while, but not for a moment
    interval: 1m
    input_series:
      - {series: 'sfmirror_event_stream{object="Account",state="listening"}', values: 1 0 0 1+0x10 0+0x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: SfmirrorEventsNotArriving}
      - eval_time: 32m
        alertname: SfmirrorEventsNotArriving
        exp_alerts:
          - exp_labels: {object: Account, state: listening, severity: warning}
            exp_annotations: {summary: "Account gets no change events, and is only polled. `sfmirror status` says why."}

  - name: API calls that run low
    interval: 1m
    input_series:
      - {series: 'sfmirror_org_api_calls{kind="used"}', values: 600+0x20 750+0x20}
      - {series: 'sfmirror_org_api_calls{kind="limit"}', values: 1000+0x41}
    alert_rule_test:
      - {eval_time: 20m, alertname: SfmirrorApiCallsLow}
      - eval_time: 40m
        alertname: SfmirrorApiCallsLow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The org has used over 70% of its daily API calls.}
