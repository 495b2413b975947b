# Three workers, each with a stable share of the objects. Beforehand:
#   kubectl create configmap sfmirror --from-file=sfmirror.yaml
#   kubectl create secret generic sfmirror --from-env-file=env
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sfmirror
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 3 # keep equal to the N of --shard
      parallelism: 3
      # sfmirror retries by itself, and one shard's failure must not stop the others.
      backoffLimitPerIndex: 0
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: sfmirror
              image: sfmirror # built from the Dockerfile beside this file
              args: ["sync", "--create-missing", "--log-json", "--shard", "$(SHARD)/3"]
              env:
                - name: SHARD
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              envFrom:
                - secretRef:
                    name: sfmirror
              resources:
                requests:
                  cpu: 500m
                  memory: 768Mi
                limits:
                  memory: 1Gi
              volumeMounts:
                - name: config
                  mountPath: /etc/sfmirror
                  readOnly: true
          volumes:
            - name: config
              configMap:
                name: sfmirror
