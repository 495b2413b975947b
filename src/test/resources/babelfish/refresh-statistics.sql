{{! Babelfish has no UPDATE STATISTICS. }}
