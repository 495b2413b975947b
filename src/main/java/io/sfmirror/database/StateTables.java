package io.sfmirror.database;

import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.CatalogSnapshot;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.CheckpointTable;
import io.sfmirror.database.state.DescribesTable;
import io.sfmirror.database.state.FieldsTables;
import io.sfmirror.database.state.ProblemsTables;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.database.state.RunsTable;
import io.sfmirror.database.state.VerificationsTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** All of the tables in which sfmirror keeps its own state. */
record StateTables(Database database, List<? extends FeatureStorage> features) {
  // In the order of their creation. Readers take sfmirror_acceptances to exist if sfmirror_problems
  // does.
  private static final List<StateTable<?>> OF_EVERY_SCHEMA =
      List.of(
          OwnedTables.TABLE,
          RejectsTable.TABLE,
          RunsTable.TABLE,
          CheckpointTable.TABLE,
          DescribesTable.TABLE,
          FieldsTables.OBJECTS,
          FieldsTables.FIELDS,
          FieldsTables.PICKLISTS,
          ProblemsTables.ACCEPTANCES,
          ProblemsTables.PROBLEMS);

  /**
   * Creates the schema and the tables that it lacks. If it lacked none, returns the names of all
   * that it has.
   */
  Optional<List<String>> createMissing(SqlConnection connection) {
    List<StateTable<?>> required = new ArrayList<>(OF_EVERY_SCHEMA);
    features.forEach(feature -> required.addAll(feature.stateTables()));
    required.addAll(database.stateTables());
    Catalog catalog = CatalogSnapshot.read(connection, List.of());
    List<StateTable<?>> missing =
        required.stream().filter(table -> !catalog.exists(table.name())).toList();
    if (missing.isEmpty()) {
      List<StateTable<?>> all = new ArrayList<>(required);
      all.add(VerificationsTable.TABLE);
      features.forEach(feature -> all.addAll(feature.onDemandTables()));
      return Optional.of(all.stream().map(StateTable::name).filter(catalog::exists).toList());
    }
    List<String> schema = schemaStatements(connection);
    if (!schema.isEmpty()) {
      DatabaseCheck.requireMayCreateSchema(connection);
    }
    StateRows.createIgnoringRace(
        () -> connection.execute(schema), new Catalog(connection)::hasSchema);
    // A schema whose run log lacks a column also lacks tables that came with that column.
    new RunsTable(connection).upgradeIfExists();
    missing.forEach(table -> table.on(connection).createIfMissing());
    return Optional.empty();
  }

  /** Those whose rows are about one table each, and go when it is removed. */
  List<StateTable<?>> removedWithTable() {
    List<StateTable<?>> all = new ArrayList<>(OF_EVERY_SCHEMA);
    all.add(VerificationsTable.TABLE);
    // A feature's tables that every schema has are left out: they hold the erasures, which stay.
    features.forEach(feature -> all.addAll(feature.onDemandTables()));
    return all;
  }

  /** None if the schema exists. */
  static List<String> schemaStatements(SqlConnection connection) {
    return new Catalog(connection).hasSchema()
        ? List.of()
        : connection
            .sql()
            .render(Template.CREATE_SCHEMA, Map.of("schema", connection.sql().quotedSchema()));
  }
}
