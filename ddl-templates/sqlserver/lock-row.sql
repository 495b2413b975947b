SELECT {{column}} FROM {{table}} WITH (UPDLOCK, ROWLOCK, NOWAIT) WHERE {{column}} = {{key}}
