SELECT {{column}} FROM {{table}} WHERE {{column}} = {{key}} FOR UPDATE NOWAIT
