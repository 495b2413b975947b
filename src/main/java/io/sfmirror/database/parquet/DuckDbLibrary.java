package io.sfmirror.database.parquet;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads DuckDB's native library. Its driver unpacks a copy of 35 to 110 MB into the temporary
 * folder, and removes that only when the process ends in order.
 */
public final class DuckDbLibrary {
  private static final String NAME_OF_COPY = "libduckdb_java\\d+\\.so";
  private static final String NOT_IN_JAR = "DuckDB JNI library not found";
  // A process loads its copy within seconds of unpacking it, and needs the file no longer.
  private static final Duration LONGEST_START = Duration.ofMinutes(10);
  private static final File FOLDER = new File(System.getProperty("java.io.tmpdir"));

  private static boolean hasBeenTried;
  // Java does not initialize a class a second time, so the first failure stands.
  private static @Nullable String whyItFailed;

  private DuckDbLibrary() {}

  /** Call it before connecting to a DuckDB. Only the first call does any work. */
  public static synchronized void load() {
    if (!hasBeenTried) {
      hasBeenTried = true;
      removeOldCopies();
      loadAndRemoveOwnCopy();
    }
    if (whyItFailed != null) {
      throw whyItFailed.contains(NOT_IN_JAR) ? wrongPlatform() : unusableFolder(whyItFailed);
    }
  }

  /**
   * Those of runs that were killed while they started, or on Windows, where a loaded file stays.
   */
  private static void removeOldCopies() {
    long oldestInUse = System.currentTimeMillis() - LONGEST_START.toMillis();
    copies().stream().filter(copy -> copy.lastModified() < oldestInUse).forEach(File::delete);
  }

  private static void loadAndRemoveOwnCopy() {
    List<File> earlier = copies();
    try {
      Class.forName("org.duckdb.DuckDBNative");
    } catch (ClassNotFoundException | LinkageError e) {
      whyItFailed = String.valueOf(rootCauseOf(e).getMessage());
    }
    List<File> added = new ArrayList<>(copies());
    added.removeAll(earlier);
    // If there are several, the others belong to processes that may not have loaded them yet.
    if (added.size() == 1) {
      added.get(0).delete();
    }
  }

  private static List<File> copies() {
    return List.of(
        requireNonNullElse(
            FOLDER.listFiles((in, name) -> name.matches(NAME_OF_COPY)), new File[0]));
  }

  private static Throwable rootCauseOf(Throwable thrown) {
    return thrown.getCause() == null ? thrown : rootCauseOf(thrown.getCause());
  }

  private static Failure wrongPlatform() {
    return new Failure(
        Failure.Code.DATABASE_ACCESS,
        "This build of sfmirror has no DuckDB library for %s on %s."
            .formatted(System.getProperty("os.name"), System.getProperty("os.arch")),
        "Install the archive for this platform, or the universal one. They cover Linux and macOS on"
            + " amd64 and arm64, and Windows on amd64.");
  }

  private static Failure unusableFolder(String why) {
    return new Failure(
        Failure.Code.DATABASE_ACCESS,
        "DuckDB's library cannot be unpacked into the temporary folder %s and loaded from there (%s)."
            .formatted(FOLDER, why),
        "That folder must exist, have 110 MB free and allow programs to run. Make room there, or"
            + " name another with -Djava.io.tmpdir, and start sfmirror again.");
  }
}
