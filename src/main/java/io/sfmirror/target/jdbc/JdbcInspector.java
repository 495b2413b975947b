package io.sfmirror.target.jdbc;

import io.sfmirror.objects.TableSpec;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.merge.Merger;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at the database through one connection. */
record JdbcInspector(ConnectionPool pool, SqlConnection connection) implements Inspector {
  @Override
  public Checkpoints checkpoints() {
    return new CheckpointTable(connection).ofExistingTables();
  }

  @Override
  public ReadOnlyTable table(TableSpec table) {
    FailureCauses.addTo(connection, pool, table.name());
    return new ObjectTable(connection, table);
  }

  @Override
  public @Nullable PastRun lastRun(String table) {
    return new RunsTable(connection).last(table);
  }

  @Override
  public Map<String, String> objectsRunSince(Instant since) {
    return new RunsTable(connection).objectsSince(since);
  }

  @Override
  public List<String> schemaStatements() {
    return new Catalog(connection).hasSchema()
        ? List.of()
        : connection
            .sql()
            .render(Template.CREATE_SCHEMA, Map.of("schema", connection.sql().quotedSchema()));
  }

  @Override
  public List<String> commitStatements(
      ReadOnlyTable view, Stage.Use use, Function<Stage, ChangeSet> changes) {
    ObjectTable table = (ObjectTable) view;
    JdbcStage stage = JdbcStage.pretending(table, use);
    List<String> commit = new Merger(table, changes.apply(stage)).statements();
    return Stream.concat(stage.createStatements().stream(), commit.stream()).toList();
  }

  @Override
  public void close() {
    connection.close();
  }
}
