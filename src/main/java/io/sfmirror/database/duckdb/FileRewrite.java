package io.sfmirror.database.duckdb;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.TextFiles;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.Map;

/**
 * Replaces a database file with a copy of its tables. The copy has none of the removed values that
 * linger in the file's unused space.
 */
record FileRewrite(ConnectionPool pool) {
  /**
   * Returns the file's path. The file is replaced in one step, or not at all. {@code disconnect}
   * closes the pool.
   */
  Path run(File configured, Runnable disconnect) {
    if (pool.isStandIn()) {
      throw Failure.usage("The database file does not exist.", "Check target.url.");
    }
    try {
      Path file = configured.toPath().toRealPath();
      // The name is fixed, so that the next rewrite removes what a killed one has left.
      Path folder = file.resolveSibling(file.getFileName() + ".rewriting");
      createEmpty(folder);
      try {
        Path copy = folder.resolve("copy.duckdb");
        copyTo(copy);
        FileTime copiedState = Files.getLastModifiedTime(file);
        disconnect.run();
        replace(file, copy, copiedState);
      } finally {
        delete(folder);
      }
      return file;
    } catch (IOException e) {
      throw new Failure(
          Code.DATABASE_ACCESS,
          "%s could not be rewritten (%s).".formatted(configured, TextFiles.reason(e)),
          "It needs room for a copy beside it, and the right to replace it.",
          e);
    }
  }

  private void copyTo(Path copy) {
    Sql sql = pool.sql();
    String catalog = requireNonNull(sql.dialect().place(sql.schema()).catalog());
    try (SqlConnection connection = pool.connection()) {
      List<Map<String, String>> tables =
          connection.query(
              DuckDb.OwnTemplate.FIND_COPY_ORDER,
              Map.of(),
              row ->
                  Map.of("name", sql.quote(row.getString(1)) + "." + sql.quote(row.getString(2))));
      connection.execute(
          DuckDb.OwnTemplate.REWRITE_FILE,
          Map.of(
              "catalog", sql.quote(catalog),
              "copy", sql.literal(copy.toString()),
              "inOrder", !tables.isEmpty(),
              "tables", tables));
    } catch (DatabaseFailure e) {
      throw new Failure(
          e.code(),
          "DuckDB could not copy the database, so its file is as it was: "
              + requireNonNull(e.getCause()).getMessage(),
          "Check the free space. If it names a table of yours, move that to another file.",
          e);
    }
  }

  /**
   * Under the lock that DuckDB itself takes, so that no other process writes to the old file
   * meanwhile.
   */
  private static void replace(Path file, Path copy, FileTime copiedState) throws IOException {
    try (FileChannel old = FileChannel.open(file, StandardOpenOption.WRITE)) {
      boolean hasLog = Files.exists(file.resolveSibling(file.getFileName() + ".wal"));
      if (old.tryLock() == null || hasLog || !Files.getLastModifiedTime(file).equals(copiedState)) {
        throw new Failure(
            Code.FILE_IN_USE,
            "Another process has opened " + file + ", so it was left as it is.",
            "Stop that one, and try again.");
      }
      PosixFileAttributeView access =
          Files.getFileAttributeView(copy, PosixFileAttributeView.class);
      if (access != null) {
        PosixFileAttributes before = Files.readAttributes(file, PosixFileAttributes.class);
        access.setOwner(before.owner());
        access.setGroup(before.group());
        access.setPermissions(before.permissions());
      }
      Files.move(copy, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** Only its owner may look into it, as the copy does not have the file's permissions yet. */
  private static void createEmpty(Path folder) throws IOException {
    delete(folder);
    Files.move(Files.createTempDirectory(requireNonNull(folder.getParent()), "sfmirror"), folder);
  }

  private static void delete(Path folder) throws IOException {
    for (String name : List.of("copy.duckdb.wal", "copy.duckdb", "")) {
      Files.deleteIfExists(folder.resolve(name));
    }
  }
}
