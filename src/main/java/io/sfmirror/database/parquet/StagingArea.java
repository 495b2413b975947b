package io.sfmirror.database.parquet;

import io.sfmirror.config.StoreLocation;
import io.sfmirror.config.TextFiles;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.store.FileStore;
import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * One table's share of {@code target.staging}. Each load gets a folder there, whose name begins
 * with a hash of the table and one of the work table. So what a killed run has left can be found by
 * name.
 */
public final class StagingArea {
  // The place may hold other programs' files too.
  private static final String ROOT = "sfmirror";

  private final FileStore store;
  private final String tablePrefix;

  interface FileWork {
    void run() throws IOException, SQLException;
  }

  public StagingArea(StoreLocation location, String qualifiedTable) {
    this.store = FileStore.at(location);
    this.tablePrefix = Hashes.hex(qualifiedTable) + "-";
  }

  /** It leaves nothing behind. */
  public void requireWritable() {
    run(() -> store.tryWriting(ROOT));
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
