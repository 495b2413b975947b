"""Syncs Salesforce every 15 minutes, for Airflow 3. Put this file in your DAGs folder.

The worker needs Java, sfmirror, and the variables or files that the config refers to.
"""

from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

SFMIRROR = "/opt/sfmirror/bin/sfmirror"
CONFIG = "/etc/sfmirror/sfmirror.yaml"

# Another DAG, such as one that runs dbt, can take this as its schedule.
TABLES = Asset("salesforce_tables")

with DAG(
    dag_id="sfmirror",
    schedule=timedelta(minutes=15),
    start_date=datetime(2026, 1, 1),
    # Each sync goes on from the last one, so there is nothing to catch up on.
    catchup=False,
    max_active_runs=1,
):
    sync = BashOperator(
        task_id="sync",
        bash_command=f"{SFMIRROR} sync --config {CONFIG}",
        # Postponed, as at the API reserve: the next run goes on.
        skip_on_exit_code=7,
        # sfmirror retries transient faults itself.
        retries=0,
        outlets=[TABLES],
    )

    # Fails the run if syncs keep being postponed, which the task above only skips.
    status = BashOperator(
        task_id="status",
        bash_command=f"{SFMIRROR} status --strict --max-lag 1h --config {CONFIG}",
        trigger_rule="none_failed",
    )

    sync >> status
