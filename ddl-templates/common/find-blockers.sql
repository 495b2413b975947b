{{! Describes the other sessions that hold locks on a table. The first statement that yields rows is used. }}
