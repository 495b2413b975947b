{{! With lock=session: releases what lock.sql took. }}
