package io.sfmirror.target.jdbc.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.StoreLocation;
import io.sfmirror.config.TextFiles;
import io.sfmirror.config.TrinoConfig;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.files.FileStore;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One table's share of {@code target.staging}. Each load gets a folder there, whose name begins
 * with a hash of the table and one of the work table. So what a killed run has left can be found by
 * name.
 */
public final class StagingArea {
  // The place may hold other programs' files too.
  private static final String ROOT = "sfmirror";

  private final FileStore store;
  private final String locationInTrino;
  private final String tablePrefix;

  interface FileWork {
    void run() throws IOException, SQLException;
  }

  private StagingArea(StoreLocation location, @Nullable String inTrino, String qualifiedTable) {
    this.store = FileStore.at(location);
    String usual = location.isS3() ? location.text() : "local://" + location.text();
    String root = requireNonNullElse(inTrino, usual);
    this.locationInTrino = root.endsWith("/") ? root : root + "/";
    this.tablePrefix = Hashes.hex(qualifiedTable) + "-";
  }

  /** Empty without {@code target.staging}. */
  public static Optional<StagingArea> of(TrinoConfig config, String qualifiedTable) {
    return Optional.ofNullable(config.staging())
        .map(location -> new StagingArea(location, config.stagingInTrino(), qualifiedTable));
  }

  /**
   * It writes nothing, so it finds a wrong path, bucket or key, but not every missing permission.
   */
  public void requireWritable() {
    run(() -> store.requireWritable(ROOT));
  }

  FileStore store() {
    return store;
  }

  private String prefixOf(String workTable) {
    return tablePrefix + Hashes.hex(workTable) + "-";
  }

  String createFolderFor(String workTable) throws IOException {
    String folder = ROOT + "/" + prefixOf(workTable) + UUID.randomUUID();
    store.createFolder(folder);
    return folder;
  }

  /** Makes the folder's files part of the work table. */
  void addFiles(SqlConnection connection, String workTable, String folder) {
    Sql sql = connection.sql();
    try {
      connection.execute(
          sql.render(
              Template.ADD_FILES,
              Map.of(
                  "table",
                  sql.quotedTable(workTable),
                  "location",
                  sql.literal(locationInTrino + folder))));
    } catch (DatabaseFailure e) {
      if (e.isTransient() || e.code().postpones()) {
        throw e;
      }
      throw new Failure(
          Code.DATABASE_ACCESS,
          "Trino cannot take the staged files from %s (%s)."
              .formatted(locationInTrino, requireNonNull(e.getCause()).getMessage()),
          "Set iceberg.add-files-procedure.enabled=true in the catalog, and let it read"
              + " target.staging. If Trino has another name for that place, give it as"
              + " target.stagingInTrino.",
          e);
    }
  }

  /** Deletes the table's staged files, except those of the work tables that still exist. */
  public void deleteUnused(Supplier<List<String>> workTables) {
    run(
        () -> {
          List<String> folders =
              store.list(ROOT).stream().filter(name -> name.startsWith(tablePrefix)).toList();
          // The folders are listed first. A work table is registered before its folder exists, so
          // a folder in use is never taken for a leftover.
          List<String> inUse = folders.isEmpty() ? List.of() : workTables.get();
          for (String folder : folders) {
            if (inUse.stream().map(this::prefixOf).noneMatch(folder::startsWith)) {
              store.deleteFolder(ROOT + "/" + folder);
            }
          }
        });
  }

  /** Turns the work's exceptions into failures. */
  void run(FileWork work) {
    try {
      work.run();
    } catch (IOException | SQLException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      throw new Failure(
          Code.DATABASE_ACCESS,
          "Rows cannot be staged in %s (%s)."
              .formatted(
                  store.fullName(ROOT),
                  e instanceof IOException fault ? TextFiles.reason(fault) : e.getMessage()),
          "Check target.staging, its free space and its permissions, and for a bucket the keys"
              + " under 's3'.",
          e);
    }
  }
}
