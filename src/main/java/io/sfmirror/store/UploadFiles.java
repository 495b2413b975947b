package io.sfmirror.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Local files on their way to a bucket. They hold customers' data, so the next process removes
 * those that a killed one has left.
 *
 * <p>A process names its files after a lock file, which it holds for as long as it lives. A process
 * id would not show whether its owner is alive, as containers that share a folder cannot see each
 * other's processes.
 */
final class UploadFiles {
  private static final String PREFIX = "sfmirror-uploads-";
  private static final String LOCK = ".lock";

  private record Held(Path file, FileChannel lock) {}

  private static boolean areLeftoversRemoved;
  private static @Nullable Held held;

  private UploadFiles() {}

  /** Only this user can read it. The caller deletes it. */
  static synchronized Path create() throws IOException {
    // Another process may remove the lock file before it is locked, and the system once it is old.
    while (held == null || !Files.exists(held.file)) {
      Path file = Files.createTempFile(PREFIX, LOCK);
      file.toFile().deleteOnExit();
      FileChannel lock = FileChannel.open(file, CREATE, WRITE);
      lock.lock();
      held = new Held(file, lock);
    }
    return Files.createTempFile(held.file.getFileName() + "-", "");
  }

  /** It must come before the first {@link #create}, or it would release this process's own lock. */
  static synchronized void removeLeftoversOnce() {
    if (areLeftoversRemoved) {
      return;
    }
    areLeftoversRemoved = true;
    for (File lock : filesStartingWith(PREFIX)) {
      if (lock.getName().endsWith(LOCK)) {
        removeIfEnded(lock);
      }
    }
  }

  private static void removeIfEnded(File lock) {
    try (FileChannel channel = FileChannel.open(lock.toPath(), WRITE)) {
      if (channel.tryLock() != null) {
        for (File upload : filesStartingWith(lock.getName() + "-")) {
          Files.deleteIfExists(upload.toPath());
        }
        Files.deleteIfExists(lock.toPath());
      }
    } catch (IOException e) {
      // Another user's files cannot be opened, and are theirs to remove.
      LoggerFactory.getLogger(UploadFiles.class).debug("The uploads of {} stay", lock, e);
    }
  }

  private static File[] filesStartingWith(String prefix) {
    File folder = new File(System.getProperty("java.io.tmpdir"));
    return requireNonNullElse(folder.listFiles((in, name) -> name.startsWith(prefix)), new File[0]);
  }
}
