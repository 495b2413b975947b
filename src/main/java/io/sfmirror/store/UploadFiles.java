package io.sfmirror.store;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Local files on their way to a bucket. They hold customers' data, so each has its process's id in
 * its name, and the next process removes those that a killed one has left.
 */
final class UploadFiles {
  private static final String PREFIX = "sfmirror-upload-";
  private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,18})-.*");

  private static boolean areLeftoversRemoved;

  private UploadFiles() {}

  /** Only this user can read it. The caller deletes it. */
  static Path create() throws IOException {
    return Files.createTempFile(PREFIX + ProcessHandle.current().pid() + "-", "");
  }

  /** It must come before the first {@link #create}. */
  static synchronized void removeLeftoversOnce() {
    if (areLeftoversRemoved) {
      return;
    }
    areLeftoversRemoved = true;
    File[] files = new File(System.getProperty("java.io.tmpdir")).listFiles();
    for (File file : requireNonNullElse(files, new File[0])) {
      Matcher name = NAME.matcher(file.getName());
      if (name.matches() && hasEnded(Long.parseLong(name.group(1)))) {
        // Another user's file cannot be deleted, and is theirs to remove.
        file.delete();
      }
    }
  }

  /** A container that is restarted often gives the new process the id of the old one. */
  private static boolean hasEnded(long pid) {
    return pid == ProcessHandle.current().pid() || ProcessHandle.of(pid).isEmpty();
  }
}
